/** A file's text, minified by scripts/build.js. A script comes with all that it imports. */
declare module '*?raw' {
  const text: string;
  export default text;
}
