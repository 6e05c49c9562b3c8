# cmake -DFILE=page.css -DOUT=page.css.c -P embed.cmake: the file as the C string PAGE_CSS.
get_filename_component(name ${FILE} NAME)
string(MAKE_C_IDENTIFIER ${name} name)
string(TOUPPER ${name} name)
file(READ ${FILE} bytes HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUT} "extern const char ${name}[];\nconst char ${name}[] = {${bytes}0};\n")
