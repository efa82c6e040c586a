// Judges one response as fitsheet's marking does. A test holds the two to one table of responses.
// `practice` has the sets of a practice page, with the rule of each item, and marking's constants.
const practice = JSON.parse(document.querySelector(".practice-sets").textContent);

// Thrown for a response that only a person could judge.
class Unreadable extends Error {}

const NOT_ONE_NUMBER = "It is not one number.";
const NO_ANSWER = ["", "-", "–", "—"];
const PERCENT = ["%", "percent", "per cent"];
const RESPONSE = new RegExp(
  [
    /^(?:.*(?<![<>])=|about|approx\.?|~)?\s*/, // as in "b1 = 0.5"
    /(?:(?:p(?:[-\s]?value)?\s*)?(?<bound>[<>])=?)?\s*/,
    /(?<sign>[-+]?)\s*(?<currency>US\$|[$€£¥])?\s*(?<innerSign>-?)/,
    /(?<digits>[0-9](?:[0-9.,']|\s(?=[0-9]{3}(?![\p{L}\p{N}_])))*|[.,][0-9]+)/u,
    /(?:\s*(?:e|[*x]\s*10\s*(?:\^|\*\*))\s*[({]?(?<power>[-+]?[0-9]{1,3})[)}]?|\s*\/\s*(?<divisor>[0-9]+(?:\.[0-9]+)?))?/,
    /\s*(?<unit>.*?)\.?$/,
  ].map((part) => part.source).join(""),
  "iu",
);
// What may follow a number where the sheet names no unit, such as "cm per g" or "kg/m^2".
const ANY_UNIT = /^(?:\p{L}(?:\p{L}|[\s/.$]|\^-?[123]|(?<=[a-z])[23])*|°[cf]?|[$€£¥])$/u;
// These change what the number before them means.
const QUALIFIERS =
  /(?<![\p{L}\p{N}_])(?:e|k|bn|hundreds?|thousands?|millions?|billions?|pi|squared|or|to|and|not|less|more|lower|higher|below|above|negative|minus|decreased?|maybe)(?![\p{L}\p{N}_])|π/u;

const translate = (text, from, to) => text.replace(new RegExp(`[${from}]`, "g"), (sign) => to[from.indexOf(sign)]);
const singleSpaced = (text) => text.trim().replace(/\s+/g, " ");
// Fifteen figures undo the error of binary arithmetic, so that the end of a range is exact.
const decimal = (value) => Number(value.toPrecision(15));

function tidied(text) {
  const withPowers = text.replace(/(?<=10)[⁻⁺]?[⁰¹²³⁴-⁹]+/g, "^$&");
  return singleSpaced(translate(withPowers.normalize("NFKC"), "⁄−–—‐≤≥≈·×’", "/----<>=**'"));
}

// Returns the usual and the doubtful meanings of a response, and "<" or ">" if it is a bound.
function readNumber(text, unit, answer) {
  const parts = text.length <= practice.maxLength && RESPONSE.exec(tidied(text))?.groups;
  if (!parts || (parts.sign && parts.innerSign)) throw new Unreadable(NOT_ONE_NUMBER);
  const sign = parts.sign === "-" || parts.innerSign ? "-" : "";
  const divisor = Number(parts.divisor ?? 1);
  if (!divisor) throw new Unreadable("It divides by zero.");
  const value = (digits) => decimal(Number(`${sign}${digits}e${parts.power ?? 0}`) / divisor);
  let [readings, doubtful] = meanings(parts.digits, parts.power).map((list) => list.map(value));
  const times = (factor) => readings.map((reading) => decimal(reading * factor));

  const writtenUnit = parts.unit.toLowerCase();
  const isInPercent = PERCENT.includes(tidied(unit).toLowerCase());
  if (!PERCENT.includes(writtenUnit)) {
    checkUnit(writtenUnit, unit);
    checkUnit(parts.currency, unit);
    // A share may have been given as a percentage with no sign, or the other way round.
    if (isInPercent || (answer && Math.abs(answer) < 1)) doubtful.push(...times(isInPercent ? 100 : 0.01));
  } else if (!isInPercent && Math.abs(answer) > 1) {
    // The sheet may print a percent sign after the blank.
    readings.push(...times(0.01));
  } else if (!isInPercent) {
    doubtful.push(...readings);
    readings = times(0.01);
  }
  return { readings, doubtful, bound: parts.bound ?? "" };
}

function meanings(written, hasPower) {
  const digits = written.replace(/\.+$/, "");
  const withPoint = withDecimalMark(digits, ".", ",");
  const withComma = withDecimalMark(digits, ",", ".");
  if (!withPoint && !withComma) throw new Unreadable(NOT_ONE_NUMBER);
  if (withPoint && withComma && hasPower) return [[Number(withPoint) < Number(withComma) ? withPoint : withComma], []];
  // Sheets print a decimal point, so "1.234" is seldom over a thousand.
  if (withPoint && withComma && !digits.includes(",")) return [[withPoint], [withComma]];
  return [[withPoint, withComma].filter(Boolean), []];
}

function withDecimalMark(digits, mark, betweenThousands) {
  const whole = `[0-9]*|[1-9][0-9]{0,2}(?:[${betweenThousands}' ][0-9]{3})+`;
  const match = digits.match(`^(${whole})(?:[${mark}]([0-9]+))?$`);
  return match && `0${match[1].replace(/\D/g, "")}.${match[2] ?? 0}`;
}

function checkUnit(written, asked) {
  if (!written || spelling(written) === spelling(asked)) return;
  if (QUALIFIERS.test(written) || !(ANY_UNIT.test(written.toLowerCase()) || asked)) throw new Unreadable(NOT_ONE_NUMBER);
  if (asked) throw new Unreadable(`It is not one number in ${asked}.`);
}

// A unit in a form that its usual spellings share.
function spelling(unit) {
  const words = tidied(practice.currencies[unit.toUpperCase()] ?? unit).toLowerCase().replaceAll(" per ", "/");
  return words.replace(/[\s.^]|(?<=[a-z]{2})s(?![\p{L}\p{N}_])/gu, "");
}

function judgeNumber(text, rule) {
  const { readings, doubtful, bound } = readNumber(text, rule.unit, rule.value);
  if (bound) return judgeBound(bound, Math.min(...readings), rule.probability);
  if (!readings.every(Number.isFinite)) throw new Unreadable("It is too large a number.");
  const holds = ([low, high], value) => low <= value && value <= high;
  const isRight = (value) => rule.ranges.some((range) => holds(range, value));
  if (readings.some(isRight)) return { outcome: "right" };
  for (const value of readings) {
    const [mistake] = rule.mistakes.find(([, range]) => holds(range, value)) ?? [];
    if (mistake) return { outcome: "mistake", mistake };
  }
  const meant = doubtful.find(isRight);
  if (meant === undefined) return { outcome: "wrong" };
  const inFull = meant.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 15 });
  throw new Unreadable(`It is right only if it means ${inFull}.`);
}

// Only a small p-value may be given as a bound.
function judgeBound(side, bound, probability) {
  if (probability === undefined) throw new Unreadable("It is a bound, and not a number.");
  if (!(side === "<" ? probability < bound : probability > bound)) return { outcome: "wrong" };
  if (side === ">" || bound > practice.largestBound) throw new Unreadable("The bound is true, but does not give the p-value.");
  return { outcome: "right" };
}

// Text without the differences that a keyboard makes. Going by way of capitals makes ß the same as ss.
function comparable(text) {
  const folded = text.normalize("NFKC").toUpperCase().toLowerCase().replaceAll("ς", "σ");
  return singleSpaced(translate(folded, "−–‘’“”", `--''""`)).replace(/\.$/, "");
}

function judgeWords(text, rule) {
  if (rule.wordings.includes(comparable(text))) return { outcome: "right" };
  const written = comparable(text.slice(0, practice.maxWordsLength));
  const likeness = (wording) => (2 * countMatches(written, wording)) / (written.length + wording.length);
  const isNear = (wording) => ` ${written} `.includes(` ${wording} `) || likeness(wording) >= practice.nearlyTheSame;
  if (rule.wordings.some(isNear)) throw new Unreadable("It is close to the answer, but not the same.");
  return { outcome: "wrong" };
}

// Ratcliff and Obershelp's count: the longest stretch in common, and then the same on each side of it.
function countMatches(first, second) {
  let longest = { i: 0, j: 0, size: 0 };
  for (let i = 0; i < first.length; i++) {
    for (let j = 0; j < second.length; j++) {
      let size = 0;
      while (i + size < first.length && first[i + size] === second[j + size]) size++;
      if (size > longest.size) longest = { i, j, size };
    }
  }
  const { i, j, size } = longest;
  return size && size + countMatches(first.slice(0, i), second.slice(0, j)) + countMatches(first.slice(i + size), second.slice(j + size));
}

// A response is text, or for a choice the indices of the picked options with commas between them.
// The result has an `outcome`, and may have the name of a `mistake` or, if it is unreadable, a `problem`.
function judge(response, rule) {
  if (NO_ANSWER.includes(response.trim())) return { outcome: "blank" };
  if (rule.correct) return { outcome: response === rule.correct.join() ? "right" : "wrong" };
  try {
    return rule.wordings ? judgeWords(response, rule) : judgeNumber(response, rule);
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    return { outcome: "unreadable", problem: error.message };
  }
}
