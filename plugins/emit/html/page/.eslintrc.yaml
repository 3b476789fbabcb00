# The files become one script. scripts/lint checks their shared names on the joined text.
root: true
extends: eslint:recommended
env: {browser: true, es6: true}
parserOptions: {ecmaVersion: 2020}
globals: {WORDS: readonly}
rules:
  no-undef: "off"
  no-unused-vars: [error, {vars: local}]
  eqeqeq: error
  no-var: error
  prefer-const: error
  no-shadow: error
  max-len: [error, 132]
  # Text from a trace never becomes markup or code.
  no-eval: error
  no-implied-eval: error
  no-restricted-properties:
    [error, {property: innerHTML}, {property: outerHTML}, {property: insertAdjacentHTML}]
