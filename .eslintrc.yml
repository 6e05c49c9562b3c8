root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2018}
rules: {eqeqeq: error, prefer-const: error, semi: error, max-len: [error, 120]}
