/* Usage: node check_css.js FILE... Checks the syntax of style sheets, and each property's value. */
/* eslint-env node */
'use strict';

const tree = require('css-tree');
const fs = require('fs');

for (const path of process.argv.slice(2)) {
  const complain = (line, message) => {
    console.error(`${path}:${line}: ${message}`);
    process.exitCode = 1;
  };
  const sheet = tree.parse(fs.readFileSync(path, 'utf8'), {
    positions: true,
    onParseError: error => complain(error.line, error.message),
  });
  tree.walk(sheet, {
    visit: 'Declaration',
    enter: ({property, value, loc}) => {
      /* What a variable holds is known only in the browser. */
      if (!property.startsWith('--') && !tree.generate(value).includes('var(')) {
        const {error} = tree.lexer.matchProperty(property, value);
        if (error) {
          complain(loc.start.line, `${property}: ${error.message}`);
        }
      }
    },
  });
}
