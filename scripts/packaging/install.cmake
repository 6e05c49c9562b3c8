# cmake --install, and the Debian package.
include(CMakePackageConfigHelpers)
set(HERE ${CMAKE_CURRENT_LIST_DIR})
set(PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/fendex)

install(TARGETS fendex)
install(TARGETS fendex_sqlite LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(TARGETS fendex_shared fendex_static EXPORT fendex)
install(EXPORT fendex NAMESPACE fendex:: FILE fendex-targets.cmake DESTINATION ${PACKAGE_DIR})
install(DIRECTORY include/fendex TYPE INCLUDE)

write_basic_package_version_file(fendex-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${HERE}/fendex-config.cmake ${PROJECT_BINARY_DIR}/fendex-config-version.cmake
        DESTINATION ${PACKAGE_DIR})

# Relative to the file itself, so that it holds under any prefix.
file(RELATIVE_PATH PC_INCLUDE_DIR ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${HERE}/fendex.pc.in fendex.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/fendex.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The manual page is made from the program's own help, so the two cannot disagree.
add_custom_command(OUTPUT fendex.1 DEPENDS fendex ${HERE}/man-page.sh
                   COMMAND sh ${HERE}/man-page.sh $<TARGET_FILE:fendex> > fendex.1)
add_custom_target(man_page ALL DEPENDS fendex.1)
install(FILES ${PROJECT_BINARY_DIR}/fendex.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${HERE}/completion.bash RENAME fendex
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${HERE}/completion.zsh RENAME _fendex
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions)
install(PROGRAMS scripts/spark_index.py DESTINATION ${CMAKE_INSTALL_DATADIR}/fendex)
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The fendex maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libarchive13, libmicrohttpd12") # loaded at run time, unseen by shlibdeps
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "sqlite3, libsqlite3-dev, libzstd-dev, libisal-dev, libdeflate-dev")
include(CPack)
