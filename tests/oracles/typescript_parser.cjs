// Reads a JSON list of files, and prints [path, definitions, calls] for each.
const fs = require("node:fs");
const ts = require("typescript");

const DECLARATIONS = [
  ts.isFunctionDeclaration, ts.isClassDeclaration, ts.isInterfaceDeclaration,
  ts.isTypeAliasDeclaration, ts.isEnumDeclaration, ts.isMethodDeclaration, ts.isMethodSignature,
  ts.isAccessor,
];
const WRAPPERS = [
  ts.isParenthesizedExpression, ts.isNonNullExpression, ts.isAsExpression, ts.isSatisfiesExpression,
  ts.isTypeAssertionExpression, ts.isExpressionWithTypeArguments,
];
const isFunction = (node) => node && (ts.isArrowFunction(node) || ts.isFunctionExpression(node));
const isBinary = (node, kind) => ts.isBinaryExpression(node) && node.operatorToken.kind === kind;

function isImport(value) {
  if (value && ts.isPropertyAccessExpression(value)) value = value.expression;
  return value && /^(require|await import)\(\s*["'][^"']*["']\s*\)$/.test(value.getText());
}

function boundNames(name) {
  return ts.isIdentifier(name) ? [name] : name.elements.flatMap((e) => (e.name ? boundNames(e.name) : []));
}

// The name that a function or class expression gets from where it is put.
function givenName(value) {
  const holder = value.parent;
  if (holder.initializer === value && ts.isVariableDeclaration(holder)) return holder.name;
  if (!isFunction(value)) return undefined;
  if (ts.isPropertyDeclaration(holder) && holder.initializer === value) return holder.name;
  if (ts.isPropertyAssignment(holder) && !ts.isNumericLiteral(holder.name)) return holder.name;
  if (isBinary(holder, ts.SyntaxKind.EqualsToken) && ts.isPropertyAccessExpression(holder.left)) {
    return holder.left.name;
  }
  return undefined;
}

function definedNames(node) {
  if (DECLARATIONS.some((is) => is(node))) return [node.name];
  if (ts.isConstructorDeclaration(node)) {
    return [node.getChildren().find((child) => child.kind === ts.SyntaxKind.ConstructorKeyword)];
  }
  if (ts.isModuleDeclaration(node)) {
    const isGlobal = node.flags & ts.NodeFlags.GlobalAugmentation;
    return isGlobal || (node.body && ts.isModuleDeclaration(node.body)) ? [] : [node.name];
  }
  if (isFunction(node) || ts.isClassExpression(node)) return [givenName(node) ?? node.name];
  if (ts.isVariableDeclaration(node) && ts.isVariableStatement(node.parent.parent)) {
    const home = node.parent.parent.parent;
    const value = node.initializer;
    if (!ts.isSourceFile(home) && !ts.isModuleBlock(home)) return [];
    if (isFunction(value) || (value && ts.isClassExpression(value)) || isImport(value)) return [];
    return boundNames(node.name);
  }
  return [];
}

function calledName(node) {
  let callee;
  if (ts.isCallExpression(node) || ts.isNewExpression(node) || ts.isDecorator(node)) callee = node.expression;
  else if (ts.isTaggedTemplateExpression(node)) callee = node.tag;
  else if (ts.isJsxOpeningLikeElement(node)) callee = node.tagName;
  else return undefined;
  for (;;) {
    if (WRAPPERS.some((is) => is(callee))) callee = callee.expression;
    else if (isBinary(callee, ts.SyntaxKind.CommaToken)) callee = callee.right;
    else break;
  }
  if (ts.isPropertyAccessExpression(callee)) return callee.name;
  if (!ts.isIdentifier(callee)) return undefined;
  return ts.isJsxOpeningLikeElement(node) && /^[a-z]/.test(callee.text) ? undefined : callee;
}

function read(path) {
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
  if (file.parseDiagnostics.length) return [path, null, null];
  const place = (name) => [
    name.text ?? name.getText(),
    file.getLineAndCharacterOfPosition(name.getStart()).line + 1,
  ];
  const definitions = [];
  const calls = [];
  for (const pending = [file]; pending.length; ) {
    const node = pending.pop();
    definitions.push(...definedNames(node).filter(Boolean).map(place));
    calls.push(...[calledName(node)].filter(Boolean).map(place));
    ts.forEachChild(node, (child) => void pending.push(child));
  }
  return [path, definitions, calls];
}

for (const path of JSON.parse(fs.readFileSync(0, "utf8"))) console.log(JSON.stringify(read(path)));
