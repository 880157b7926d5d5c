// The exact fields of all that a house may say.
// `make generated` writes this from the Python structs: do not edit it.
/* eslint-disable no-control-regex */

import { absentOr, anyOf, between, byTag, exactly, having, listOf, mapOf, oneOf, orNull } from "./fields.js";
import { isAnything, isFlag, isText, text, tupleOf } from "./fields.js";

export const isHex32 = text(/^[0-9a-f]{64}$/, 0, 64);
export const isSignature = text(/^[0-9a-f]{128}$/, 0, 128);
export const isUuid = text(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/, 0, 36);
export const isName = text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 0, 40);
export const isCount = between(0, 4294967295);
export const isInstant = between(0, 9007199254740991);
export const isSeatNumber = between(0, 1);
export const isMemberNumber = between(0, 24);
export const isFace = between(1, 256);
export const isReceipt = exactly({
  type: oneOf("receipt"),
  tableId: isUuid,
  houseKey: isHex32,
  count: isCount,
  digest: isHex32,
  signature: isSignature,
});
export const isSuccession = exactly({
  oldKey: isHex32,
  newKey: isHex32,
  oldSignature: isSignature,
  newSignature: isSignature,
});
export const isRecord = exactly({
  format: oneOf("fairdice-record/1"),
  length: isCount,
  events: listOf(isText, 0, Infinity),
  receipts: absentOr(listOf(isReceipt, 0, Infinity)),
  successions: absentOr(listOf(isSuccession, 0, Infinity)),
  accusation: absentOr(orNull(isText)),
});
export const isHello = exactly({
  type: oneOf("hello"),
  version: between(-Infinity, Infinity),
  houseKey: isHex32,
  successions: listOf(isSuccession, 0, Infinity),
});
export const isWaiting = exactly({
  type: oneOf("waiting"),
});
export const isWelcome = exactly({
  type: oneOf("welcome"),
  tableId: isUuid,
  seat: orNull(isMemberNumber),
  length: isCount,
  receipt: absentOr(orNull(isReceipt)),
});
export const isPresence = exactly({
  type: oneOf("presence"),
  seats: listOf(isFlag, 0, Infinity),
});
export const isTime = exactly({
  type: oneOf("time"),
  at: isInstant,
  stopped: absentOr(isFlag),
  startBy: absentOr(orNull(isInstant)),
});
export const isTag = exactly({
  type: oneOf("tag"),
  tag: text(/^/, 0, 100),
});
export const isOffered = exactly({
  type: oneOf("offered"),
  seats: tupleOf(isFlag, isFlag),
});
export const isGuidance = exactly({
  type: oneOf("guidance"),
  step: isCount,
  moves: listOf(tupleOf(between(0, 25), between(0, 25)), 0, 4),
  runs: listOf(listOf(tupleOf(between(0, 25), between(0, 25)), 0, 4), 0, Infinity),
});
export const isTold = exactly({
  type: oneOf("told"),
  game: isCount,
  index: isCount,
  dice: listOf(isFace, 1, 100),
});
export const isAsked = having({
  expression: isText,
  rounding: isText,
  context: orNull(isText),
});
export const isHeroDice = exactly({
  id: isText,
  d20s: listOf(between(-Infinity, Infinity), 0, Infinity),
  weapon: listOf(between(-Infinity, Infinity), 0, Infinity),
  spell: between(-Infinity, Infinity),
  working: between(-Infinity, Infinity),
});
export const isFoeBlow = exactly({
  total: between(-Infinity, Infinity),
  damage: between(-Infinity, Infinity),
  hits: listOf(isText, 0, Infinity),
});
export const isFoeDice = exactly({
  ref: isText,
  blows: listOf(isFoeBlow, 0, Infinity),
  saves: listOf(between(-Infinity, Infinity), 0, Infinity),
});
export const isBriefing = exactly({
  heroes: listOf(isHeroDice, 0, Infinity),
  foes: listOf(isFoeDice, 0, Infinity),
  deathSaves: mapOf(between(-Infinity, Infinity), isText, Infinity),
});
export const isCheck = exactly({
  hero: text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60),
  ability: text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60),
  dc: absentOr(orNull(between(-9999, 9999))),
  foe: absentOr(orNull(text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60))),
  stabilises: absentOr(orNull(text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60))),
  die: absentOr(orNull(between(-9999, 9999))),
  edge: absentOr(orNull(oneOf("advantage", "disadvantage", "none"))),
  modifier: absentOr(orNull(between(-9999, 9999))),
  total: absentOr(orNull(between(-9999, 9999))),
  success: absentOr(orNull(isFlag)),
});
export const isWound = exactly({
  source: text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60),
  target: text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60),
  amount: between(-9999, 9999),
  means: absentOr(oneOf("spell", "weapon", "working")),
});
export const isTurn = exactly({
  checks: listOf(isCheck, 0, Infinity),
  wounds: listOf(isWound, 0, Infinity),
  facts: mapOf(isText, isText, Infinity),
  settled: mapOf(isText, isText, Infinity),
  corrections: mapOf(isCount, oneOf("advantage", "damage", "die", "difficulty", "dropped", "fact", "modifier", "outcome"), Infinity),
});
export const isRehearsal = exactly({
  id: isCount,
  dice: isBriefing,
  turn: isTurn,
});
export const isShown = exactly({
  type: oneOf("shown"),
  what: anyOf(text(/^[0-9a-f]{32}$/, 0, 32), isCount),
  secret: isHex32,
  asked: absentOr(orNull(isAsked)),
  opening: absentOr(orNull(isText)),
  rehearsal: absentOr(orNull(isRehearsal)),
});
export const isError = exactly({
  type: oneOf("error"),
  code: isText,
  message: isText,
  step: absentOr(orNull(isCount)),
  result: absentOr(isAnything),
});
export const isNotice = byTag("type", { "hello": isHello, "waiting": isWaiting, "welcome": isWelcome, "presence": isPresence, "time": isTime, "tag": isTag, "offered": isOffered, "receipt": isReceipt, "guidance": isGuidance, "told": isTold, "shown": isShown, "error": isError });
export const NOTICE_TYPES = ["hello", "waiting", "welcome", "presence", "time", "tag", "offered", "receipt", "guidance", "told", "shown", "error"];
export const isDiceRules = exactly({
  referee: oneOf("dice"),
  turns: absentOr(oneOf("alternate", "either", "held", "host")),
  games: absentOr(between(1, 1000)),
  dice: absentOr(anyOf(listOf(between(2, 256), 1, 100), isText)),
  moves: absentOr(isFlag),
  results: absentOr(isFlag),
  private: absentOr(isFlag),
});
export const isBackgammonRules = exactly({
  referee: oneOf("backgammon"),
  variant: absentOr(oneOf("backgammon", "hypergammon", "nackgammon", "tavla")),
  matchLength: absentOr(between(-Infinity, Infinity)),
  games: absentOr(between(-Infinity, Infinity)),
  cube: absentOr(isFlag),
  cubeLimit: absentOr(between(-Infinity, Infinity)),
  crawford: absentOr(isFlag),
  triple: absentOr(isFlag),
  jacoby: absentOr(isFlag),
  beaver: absentOr(isFlag),
  openingReroll: absentOr(isFlag),
  winnerStarts: absentOr(isFlag),
  homeHitAndRun: absentOr(isFlag),
  forcedBearoff: absentOr(isFlag),
});
export const isPluginRules = exactly({
  referee: oneOf("plugin"),
  name: text(/^[a-z][a-z0-9_-]*$(?!\n)/, 0, 40),
  version: absentOr(between(1, 1000000)),
  games: absentOr(between(1, 1000)),
  options: absentOr(isAnything),
});
export const isTiming = exactly({
  delayMs: absentOr(between(1, 604800000)),
  reserveMs: absentOr(between(0, 604800000)),
  joinMs: absentOr(between(1, 604800000)),
});
export const isSettings = exactly({
  rules: absentOr(byTag("referee", { "dice": isDiceRules, "backgammon": isBackgammonRules, "plugin": isPluginRules })),
  scheme: absentOr(oneOf("blind", "sealed")),
  timing: absentOr(orNull(isTiming)),
  maxRolls: absentOr(between(0, 100000)),
  app: absentOr(isAnything),
});
export const isOpened = exactly({
  type: oneOf("opened"),
  n: isCount,
  at: isInstant,
  tableId: isUuid,
  houseKey: isHex32,
  settings: isSettings,
});
export const isSeated = exactly({
  type: oneOf("seated"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  playerId: isUuid,
  name: isName,
});
export const isStarted = exactly({
  type: oneOf("started"),
  n: isCount,
  at: isInstant,
  game: isCount,
  gameId: isUuid,
});
export const isTipped = exactly({
  type: oneOf("tipped"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
  tip: isHex32,
});
export const isSealed = exactly({
  type: oneOf("sealed"),
  n: isCount,
  at: isInstant,
  seal: isHex32,
  tip: absentOr(orNull(isHex32)),
});
export const isPledged = exactly({
  type: oneOf("pledged"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
  pledge: isHex32,
});
export const isContributed = exactly({
  type: oneOf("contributed"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
});
export const isMixed = exactly({
  type: oneOf("mixed"),
  n: isCount,
  at: isInstant,
  contributions: tupleOf(isHex32, isHex32),
});
export const isAsked_ = exactly({
  type: oneOf("asked"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
  kind: oneOf("discard", "opening", "reroll", "turn"),
  link: absentOr(orNull(isHex32)),
  sides: absentOr(listOf(between(2, 256), 1, 100)),
});
export const isLinked = exactly({
  type: oneOf("linked"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
  link: isHex32,
});
export const isRolled = exactly({
  type: oneOf("rolled"),
  n: isCount,
  at: isInstant,
  seat: orNull(isSeatNumber),
  step: isCount,
  index: isCount,
  kind: oneOf("discard", "opening", "reroll", "turn"),
  dice: absentOr(listOf(isFace, 1, 100)),
  links: absentOr(orNull(tupleOf(isHex32, isHex32, isHex32))),
  sides: absentOr(listOf(between(2, 256), 1, 100)),
});
export const isPlay = exactly({
  type: oneOf("play"),
  moves: listOf(tupleOf(between(0, 25), between(0, 25)), 0, 4),
});
export const isDouble = exactly({
  type: oneOf("double"),
});
export const isTake = exactly({
  type: oneOf("take"),
});
export const isDrop = exactly({
  type: oneOf("drop"),
});
export const isBeaver = exactly({
  type: oneOf("beaver"),
});
export const isResign = exactly({
  type: oneOf("resign"),
  level: oneOf(1, 2, 3),
});
export const isAccept = exactly({
  type: oneOf("accept"),
});
export const isDecline = exactly({
  type: oneOf("decline"),
});
export const isActed = exactly({
  type: oneOf("acted"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
  action: byTag("type", { "play": isPlay, "double": isDouble, "take": isTake, "drop": isDrop, "beaver": isBeaver, "resign": isResign, "accept": isAccept, "decline": isDecline }),
});
export const isPassed = exactly({
  type: oneOf("passed"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
});
export const isMoved = exactly({
  type: oneOf("moved"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
  move: isAnything,
});
export const isShowed = exactly({
  type: oneOf("showed"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
  index: isCount,
  dice: listOf(isFace, 1, 100),
});
export const isResult = exactly({
  winner: orNull(isSeatNumber),
  score: tupleOf(between(-1000000000, 1000000000), between(-1000000000, 1000000000)),
});
export const isStated = exactly({
  type: oneOf("stated"),
  n: isCount,
  at: isInstant,
  seat: orNull(isSeatNumber),
  step: isCount,
  result: isResult,
});
export const isRuled = exactly({
  type: oneOf("ruled"),
  n: isCount,
  at: isInstant,
  actors: absentOr(listOf(isSeatNumber, 0, 2)),
  sides: absentOr(orNull(listOf(between(2, 256), 1, 100))),
  stakes: absentOr(orNull(tupleOf(between(-1000000000, 1000000000), between(-1000000000, 1000000000)))),
  result: absentOr(orNull(isResult)),
  last: absentOr(isFlag),
  failed: absentOr(isFlag),
});
export const isStopped = exactly({
  type: oneOf("stopped"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
});
export const isLeft = exactly({
  type: oneOf("left"),
  n: isCount,
  at: isInstant,
  seat: isSeatNumber,
  step: isCount,
});
export const isHalted = exactly({
  type: oneOf("halted"),
  n: isCount,
  at: isInstant,
  cause: oneOf("deadline", "host", "operator"),
});
export const isPaused = exactly({
  type: oneOf("paused"),
  n: isCount,
  at: isInstant,
  since: isInstant,
});
export const isEnded = exactly({
  type: oneOf("ended"),
  n: isCount,
  at: isInstant,
  reason: oneOf("abandoned", "aborted", "disputed", "failed", "left", "limit", "played", "stated", "stopped", "timeout"),
  seat: orNull(isSeatNumber),
  winner: orNull(isSeatNumber),
  points: between(-1000000000, 1000000000),
  score: tupleOf(between(-1000000000000, 1000000000000), between(-1000000000000, 1000000000000)),
  seed: absentOr(orNull(isHex32)),
});
export const isClosed = exactly({
  type: oneOf("closed"),
  n: isCount,
  at: isInstant,
  reason: oneOf("abandoned", "aborted", "disputed", "failed", "left", "limit", "played", "stated", "stopped", "timeout"),
  seat: orNull(isSeatNumber),
  winner: orNull(isSeatNumber),
});
export const isSigned = exactly({
  type: oneOf("signed"),
  n: isCount,
  at: isInstant,
  signature: isSignature,
});
export const isTableEvent = byTag("type", { "opened": isOpened, "seated": isSeated, "started": isStarted, "tipped": isTipped, "sealed": isSealed, "pledged": isPledged, "contributed": isContributed, "mixed": isMixed, "asked": isAsked_, "linked": isLinked, "rolled": isRolled, "acted": isActed, "passed": isPassed, "moved": isMoved, "showed": isShowed, "stated": isStated, "ruled": isRuled, "stopped": isStopped, "left": isLeft, "halted": isHalted, "paused": isPaused, "ended": isEnded, "closed": isClosed, "signed": isSigned });
export const TABLE_EVENTS = {"first": "opened", "all": ["opened", "seated", "started", "tipped", "sealed", "pledged", "contributed", "mixed", "asked", "linked", "rolled", "acted", "passed", "moved", "showed", "stated", "ruled", "stopped", "left", "halted", "paused", "ended", "closed", "signed"]};
export const isSceneSettings = exactly({
  name: isText,
  beacon: absentOr(oneOf("best-effort", "none", "required")),
  chain: absentOr(oneOf("drand-default", "drand-quicknet")),
  idleMs: absentOr(between(1, 31449600000)),
  title: absentOr(text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 128)),
});
export const isFounded = exactly({
  type: oneOf("founded"),
  n: isCount,
  at: isInstant,
  tableId: isUuid,
  houseKey: isHex32,
  settings: isSceneSettings,
  beaconKey: text(/^([0-9a-f]{96}){1,2}(?![\s\S])/, 0, Infinity),
});
export const isEntered = exactly({
  type: oneOf("entered"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  playerId: isUuid,
  name: isName,
  promise: isHex32,
});
export const isHid = exactly({
  type: oneOf("hid"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  nonce: isHex32,
  roller: orNull(isText),
  entry: isText,
  promise: isHex32,
});
export const isThrown = exactly({
  type: oneOf("thrown"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  nonce: isHex32,
  expression: isText,
  rounding: isText,
  context: orNull(isText),
  totals: listOf(between(-Infinity, Infinity), 0, Infinity),
  faces: listOf(between(-Infinity, Infinity), 0, Infinity),
  share: isHex32,
  promise: isHex32,
});
export const isRevealing = exactly({
  type: oneOf("revealing"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  rolls: orNull(listOf(text(/^[0-9a-f]{32}$/, 0, 32), 0, Infinity)),
  close: isFlag,
  mark: absentOr(orNull(isHex32)),
});
export const isRevealed = exactly({
  type: oneOf("revealed"),
  n: isCount,
  at: isInstant,
  entry: isText,
  share: isHex32,
});
export const isSpell = exactly({
  name: isName,
  dice: text(/^([1-9]|1[0-9]|20)d([2-9]|[1-9][0-9]|100)([+-][0-9]{1,2})?(?![\s\S])/, 0, Infinity),
});
export const isHero = exactly({
  id: isUuid,
  name: isName,
  seat: absentOr(orNull(isMemberNumber)),
  modifiers: absentOr(mapOf(between(-30, 30), text(/^[a-z][a-z -]{0,23}(?![\s\S])/, 0, Infinity), 32)),
  advantages: absentOr(listOf(text(/^[a-z][a-z -]{0,23}(?![\s\S])/, 0, Infinity), 0, 32)),
  disadvantages: absentOr(listOf(text(/^[a-z][a-z -]{0,23}(?![\s\S])/, 0, Infinity), 0, 32)),
  armour: absentOr(between(1, 40)),
  weapon: absentOr(text(/^([1-9]|1[0-9]|20)d([2-9]|[1-9][0-9]|100)([+-][0-9]{1,2})?(?![\s\S])/, 0, Infinity)),
  working: absentOr(orNull(isSpell)),
  lucky: absentOr(isFlag),
  savage: absentOr(isFlag),
  greatWeapon: absentOr(isFlag),
  fighter: absentOr(isFlag),
  dying: absentOr(isFlag),
});
export const isAttack = exactly({
  bonus: between(-30, 30),
  damage: text(/^([1-9]|1[0-9]|20)d([2-9]|[1-9][0-9]|100)([+-][0-9]{1,2})?(?![\s\S])/, 0, Infinity),
  rider: absentOr(orNull(text(/^([1-9]|1[0-9]|20)d([2-9]|[1-9][0-9]|100)([+-][0-9]{1,2})?(?![\s\S])/, 0, Infinity))),
});
export const isFoe = exactly({
  ref: text(/^[a-z0-9-]{1,24}(?![\s\S])/, 0, Infinity),
  name: isName,
  armour: absentOr(between(1, 40)),
  attacks: absentOr(listOf(isAttack, 0, 6)),
  saves: absentOr(between(0, 12)),
});
export const isSheets = exactly({
  heroes: absentOr(listOf(isHero, 0, 24)),
  foes: absentOr(listOf(isFoe, 0, 24)),
});
export const isMustered = exactly({
  type: oneOf("mustered"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  sheets: isSheets,
  release: listOf(text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60), 0, Infinity),
  mark: absentOr(orNull(isHex32)),
});
export const isDeclaration = exactly({
  hero: isUuid,
  text: absentOr(text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 0, 500)),
  spell: absentOr(orNull(isSpell)),
});
export const isDeclared = exactly({
  type: oneOf("declared"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  round: isCount,
  declaration: isDeclaration,
  mark: absentOr(orNull(isHex32)),
});
export const isLocked = exactly({
  type: oneOf("locked"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  round: isCount,
  roundId: isUuid,
  version: oneOf(8),
  commit: isHex32,
  committedAt: isInstant,
  beaconRound: orNull(between(1, 9007199254740991)),
  mark: absentOr(orNull(isHex32)),
});
export const isBeacon = having({
  round: between(-Infinity, Infinity),
  signature: isText,
  previous_signature: absentOr(isText),
  randomness: absentOr(orNull(isText)),
});
export const isDrawn = exactly({
  type: oneOf("drawn"),
  n: isCount,
  at: isInstant,
  round: isCount,
  beacon: orNull(isBeacon),
  seal: isHex32,
});
export const isClaims = exactly({
  story: absentOr(text(/^(?![\s\S]*[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069])/, 0, 4000)),
  checks: absentOr(listOf(isCheck, 0, 48)),
  wounds: absentOr(listOf(isWound, 0, 48)),
  states: absentOr(mapOf(text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60), text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60), 16)),
  settles: absentOr(mapOf(text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60), text(/^(?![\s\S]*[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069])/, 1, 60), 16)),
  unreadable: absentOr(between(0, 48)),
});
export const isLanding = exactly({
  type: oneOf("landing"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  round: isCount,
  told: isClaims,
  veiled: listOf(isUuid, 0, 24),
  mark: absentOr(orNull(isHex32)),
});
export const isLanded = exactly({
  type: oneOf("landed"),
  n: isCount,
  at: isInstant,
  round: isCount,
  manifest: isText,
  openings: isText,
  turn: isTurn,
});
export const isUnveiling = exactly({
  type: oneOf("unveiling"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  round: isCount,
  heroes: listOf(isUuid, 0, 24),
  mark: absentOr(orNull(isHex32)),
});
export const isUnveiled = exactly({
  type: oneOf("unveiled"),
  n: isCount,
  at: isInstant,
  round: isCount,
  openings: isText,
  told: isClaims,
  turn: isTurn,
});
export const isDropping = exactly({
  type: oneOf("dropping"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  round: isCount,
  mark: absentOr(orNull(isHex32)),
});
export const isDropped = exactly({
  type: oneOf("dropped"),
  n: isCount,
  at: isInstant,
  round: isCount,
  secret: isHex32,
});
export const isRenamed = exactly({
  type: oneOf("renamed"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  member: isMemberNumber,
  name: isName,
  mark: absentOr(orNull(isHex32)),
});
export const isRemoved = exactly({
  type: oneOf("removed"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  member: isMemberNumber,
  heir: orNull(isMemberNumber),
  mark: absentOr(orNull(isHex32)),
});
export const isAdmitting = exactly({
  type: oneOf("admitting"),
  n: isCount,
  at: isInstant,
  seat: isMemberNumber,
  step: isCount,
  open: isFlag,
  mark: absentOr(orNull(isHex32)),
});
export const isAdjourned = exactly({
  type: oneOf("adjourned"),
  n: isCount,
  at: isInstant,
  entry: isText,
});
export const isSceneEvent = byTag("type", { "founded": isFounded, "entered": isEntered, "hid": isHid, "thrown": isThrown, "revealing": isRevealing, "revealed": isRevealed, "mustered": isMustered, "declared": isDeclared, "locked": isLocked, "drawn": isDrawn, "landing": isLanding, "landed": isLanded, "unveiling": isUnveiling, "unveiled": isUnveiled, "dropping": isDropping, "dropped": isDropped, "renamed": isRenamed, "removed": isRemoved, "admitting": isAdmitting, "adjourned": isAdjourned, "halted": isHalted, "paused": isPaused, "signed": isSigned });
export const SCENE_EVENTS = {"first": "founded", "all": ["founded", "entered", "hid", "thrown", "revealing", "revealed", "mustered", "declared", "locked", "drawn", "landing", "landed", "unveiling", "unveiled", "dropping", "dropped", "renamed", "removed", "admitting", "adjourned", "halted", "paused", "signed"]};
