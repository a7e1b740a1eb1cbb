// The sentences with which the server refuses, read from its source.

import { readdirSync, readFileSync } from "node:fs";

/** What only a command, an import, a protocol's client or an agent reaches. */
const NOT_THE_PORTAL =
  /viewshed-(bench|store|search)\/|\/(cli|scim|authzen|decisions|mcp|openai|client_calls|shelf|calls|backup|node)[/.]|\/(organisations|verify|access_tokens|authority|caller|content|past|succession)\.rs|transfer\/(?!allowance)/;
const LITERAL = String.raw`"(?:[^"\\]|\\.)*"`;
const STARTS =
  /Refusal::(?!unknown_target)\w+\(|Error::(?:invalid|refused)\(|\.require(?:_each)?\(|#\[error\(|let (?:detail|action) =/g;

function filesUnder(folder, pattern) {
  const paths = readdirSync(folder, { recursive: true }).map((path) => `${folder}/${path}`);
  return paths.filter((path) => pattern.test(path)).sort();
}

/** The source from `start` to the end of its call or statement. */
function expressionAt(source, start) {
  const tokens = new RegExp(`${LITERAL}|'.'|[(){};]`, "gs");
  tokens.lastIndex = start;
  const isStatement = source.startsWith("let", start);
  let depth = 0;
  for (const { 0: token, index } of source.matchAll(tokens)) {
    if (token === "(" || token === "{") depth += 1;
    if (token === ")" || token === "}") depth -= 1;
    if (depth === 0 && token === (isStatement ? ";" : ")")) return source.slice(start, index + 1);
  }
  return "";
}

/** A sentence with `{}` for each variable part, from a Rust format string or a Fluent message. */
export function shape(text) {
  return text.replace(/\{ ?(\$?\w*(:\?)?) ?\}/g, "{}");
}

/** Each as `{file, code, sentence}`. `code` is there where the refusal has one of its own. */
export function refusalSentences() {
  const files = filesUnder("crates", /\/src\/.*\.rs$/).filter((file) => !NOT_THE_PORTAL.test(file));
  return files.flatMap((file) => {
    const [source] = readFileSync(file, "utf8").split("#[cfg(test)]");
    return [...source.matchAll(STARTS)].flatMap(({ 0: opening, index }) => {
      const expression = expressionAt(source, index);
      const rest = source.slice(index + expression.length);
      const call = opening.startsWith("let detail")
        ? expressionAt(rest, Math.max(0, rest.search(/Refusal::|Error::/)))
        : expression;
      const code = call.match(
        /^[^"]*(?:conflict|unprocessable|refused|new)\([^"]*"([a-z_]+)",/,
      )?.[1];
      return [...expression.matchAll(new RegExp(LITERAL, "gs"))]
        .map(([literal]) =>
          literal
            .slice(1, -1)
            .replace(/\\\n\s*/g, "")
            .replaceAll('\\"', '"'),
        )
        .map((text) => text.replace(/^\w+: /, ""))
        .filter((text) => text.includes(" ") && /[a-z]{2}/.test(shape(text)))
        .map((sentence) => ({ file, code, sentence }));
    });
  });
}

/** A language's one-line messages, by key. */
export function messages(language) {
  const files = filesUnder(`crates/viewshed-portal/locales/${language}`, /\.ftl$/);
  const text = files.map((file) => readFileSync(file, "utf8")).join("\n");
  return new Map([...text.matchAll(/^([\w-]+) = (.+)$/gm)].map(([, key, value]) => [key, value]));
}

/** The refusals that would reach a Vietnamese page in English. */
export function untranslated() {
  const english = messages("en");
  const causes = [...english].filter(([key]) => key.startsWith("cause-"));
  const listed = new Set(causes.map(([, text]) => shape(text)));
  const withAnyField = (sentence) => sentence.replace(/^[\w.]+ /, "{} ");
  const needsNoCause = (code) => english.get(`error-${code}`)?.includes("$detail") === false;
  return refusalSentences()
    .filter(
      ({ code, sentence }) =>
        !needsNoCause(code) &&
        ![sentence, withAnyField(sentence)].some((form) => listed.has(shape(form))),
    )
    .map(({ file, sentence }) => `${file}: ${sentence}`);
}
