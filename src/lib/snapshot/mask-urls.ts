// Messages quote URLs that no parser accepts (a password with a slash, a query with spaces), so they
// are masked as text. Each repeat below is bounded or cannot fail, which keeps the search linear.

export const MASK = '***';

/** Some JSON encoders escape the slashes. */
const SLASHES = /:(?:\\?\/){2}/.source;
const QUOTE = /\\{0,7}["'`]/.source;
const SCHEME = /[a-z][\w+.:-]{0,40}/.source;
/** A quote inside a query does not end the URL. One that ends a word or a JSON value does. */
const CLOSING_QUOTE = String.raw`(?<!\\)\k<quote>(?:[.,:;)\]}"'\\]{0,8}(?:\s|$)|,\k<quote>)`;
const QUOTED_URL = `(?<quote>${QUOTE})${SCHEME}${SLASHES}.*?(?=${CLOSING_QUOTE}|$)`;
const BARE_URL = String.raw`${SLASHES}\S+`;
/** As in `GET /query?token=x`, which names no scheme, or in the rest of a query after a space. */
const BARE_QUERY = /[?&][a-z_][\w.%-]{0,63}=\S*/.source;
const URL_IN_TEXT = new RegExp(`${QUOTED_URL}|${BARE_URL}|${BARE_QUERY}`, 'gim');

const AFTER_SCHEME = new RegExp(`(?<=${SLASHES})`);
const PLAIN_HOST = /^(?:[\w.-]*|\[[\da-f:.]+\])(?::\d+)?\\?[/?#]/i;
/** `app:1/x@db` may be a host and a path, or a user and a password. A dotted name or a digest settles it. */
const SURELY_NO_USER = /^[\w-]*[.[]|@sha256:/;
/** The user and password in MySQL's `me:pw@tcp(db)/`, and all of an address that is percent-encoded. */
const OTHER_ADDRESS = /(?<=^|[\s"'`])[^\s"'`]+(?=@(?:tcp|unix)\()|(?<=%3A%2F%2F)[^\s"'`]+/gi;
const LOGIN_START = /(?<=^|[\s"'`([=,]|(?<![:/])\/\/)/.source;
const BEFORE_HOST = /(?=@(?!sha\d+:)(?:[\w.-]{0,253}|\[[\da-f:.]{1,45}\])(?::\d|\/))/.source;
const LOGIN = /[\w.%-]{0,64}:(?!\\?\/)[^\s"'`]{1,256}?/.source;
/** `me:pw@db:5432` and `me:pw@/db` name no scheme. A port or a path tells them from a user such as oidc:me@example.org. */
const BARE_LOGIN = new RegExp(LOGIN_START + LOGIN + BEFORE_HOST, 'g');
const CLOSING_PUNCTUATION = /[.,:;)\]}>"'`\\]{1,8}$/;

/** `address` is what follows a scheme. A password may hold any character, so the last @ ends it. */
function maskCredentials(address: string): string {
  const query = address.search(/\?[\w.%-]{1,64}=/);
  const beforeQuery = address.lastIndexOf('@', query < 0 ? address.length : query);
  if (PLAIN_HOST.test(address) && (beforeQuery < 0 || SURELY_NO_USER.test(address))) return address;
  const end = beforeQuery < 0 ? address.lastIndexOf('@') : beforeQuery;
  return end < 0 ? address : MASK + address.slice(end);
}

/** A parameter without a name may be a token, as may one whose `=` is base64's padding. */
function maskParameter(parameter: string): string {
  if (parameter === '') return parameter;
  const name = /^[\w.%[\]-]+=(?=[^=])/.exec(parameter)?.[0] ?? '';
  return name + MASK;
}

function maskParameters(url: string): string {
  const query = url.search(/[?#]/);
  const path = query < 0 ? url : url.slice(0, query);
  // JDBC and its like put parameters in the path: ;password=x
  const maskedPath = path.replace(/([;&,][\w. -]{1,64}=)[^;&]+/g, `$1${MASK}`);
  if (query < 0) return maskedPath;
  const parameters = url.slice(query + 1).split('&');
  return maskedPath + url.charAt(query) + parameters.map(maskParameter).join('&');
}

function maskUrl(found: string): string {
  const punctuation = CLOSING_PUNCTUATION.exec(found)?.[0] ?? '';
  const url = found.slice(0, found.length - punctuation.length);
  // A list of brokers is one word with several addresses.
  const [scheme = '', ...addresses] = url.split(AFTER_SCHEME);
  return maskParameters(scheme + addresses.map(maskCredentials).join('')) + punctuation;
}

/** Masks the user, password, query values and fragment of each URL in a text. */
export function maskUrls(text: string): string {
  const mayHoldUrl = /:\\?\/|[?@%]/.test(text);
  if (!mayHoldUrl) return text;
  return text.replace(URL_IN_TEXT, maskUrl).replace(OTHER_ADDRESS, MASK).replace(BARE_LOGIN, MASK);
}
