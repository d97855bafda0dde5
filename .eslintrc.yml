# For the web page. Debian 12's ESLint 6 knows neither ?. nor ??, so the page does without them.
root: true
extends: eslint:recommended
env: { browser: true, es6: true }
globals: { reportError: readonly }
parserOptions: { ecmaVersion: 2020, sourceType: module }
rules:
  curly: [error, multi-line]
  eqeqeq: error
  indent: [error, 2]
  max-len: [error, 120]
  no-eval: error
  no-implied-eval: error
  no-restricted-properties: [error, { property: innerHTML }, { property: outerHTML }, { property: insertAdjacentHTML }]
  no-shadow: error
  no-var: error
  prefer-const: error
  quotes: [error, single]
  require-atomic-updates: off # it takes each assignment after an await for a race
  require-jsdoc: [error, { require: { FunctionDeclaration: true, MethodDefinition: true } }]
  semi: error
  valid-jsdoc: [error, { requireReturn: false, requireParamDescription: false, requireReturnDescription: false }]
