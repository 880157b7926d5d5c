// A game's dice at a table, under each scheme: what is owed by whom, and whether it holds.

import { demand } from "./bytes.js";
import { blindRoll, blindSeal, chain, checkDice, linkBefore, pledgeOf, sealedRoller, sealedSeal } from "./dice.js";
import { sidesIn } from "./sides.js";

/** @typedef {import("./shapes.js").Message} Message */

class Scheme {
  seal = "";
  ready = false;
  /** @type {number[]} The seats whose secret is awaited. */
  owing = [];
  /** @type {number[]} The seats that gave a secret and have had no dice for it yet. */
  given = [];

  /** @param {string} gameId @param {string} terms @param {number} maxRolls */
  constructor(gameId, terms, maxRolls) {
    this.gameId = gameId;
    this.terms = terms;
    this.maxRolls = maxRolls;
  }
}

export class SealedScheme extends Scheme {
  /** @type {Map<number, string>} */
  pledges = new Map();
  /** @type {string[]} */
  contributions = [];
  seed = "";

  /** @param {Message} event */
  async apply(event) {
    const pledged = this.pledges.size === 2;
    if (event.type === "sealed" && !this.seal && !event.tip) {
      this.seal = event.seal;
      this.owing = [0, 1];
    } else if (event.type === "pledged" && !pledged) {
      demand(this.pledges.get(1 - event.seat) !== event.pledge, "copied_pledge");
      this.pledges.set(event.seat, event.pledge);
      this.owing = this.pledges.size === 2 ? [0, 1] : [1 - event.seat];
    } else if (event.type === "contributed" && pledged) {
      this.given.push(event.seat);
      this.owing = this.owing.filter((seat) => seat !== event.seat);
    } else {
      demand(event.type === "mixed" && this.given.length === 2, "out_of_turn");
      for (const seat of [0, 1]) {
        demand(
          (await pledgeOf(this.seal, seat, event.contributions[seat])) === this.pledges.get(seat),
          "broken_pledge",
        );
      }
      this.contributions = event.contributions;
      this.given = [];
      this.ready = true;
    }
  }

  /** @param {Message} roll */
  async rolled(roll) {
    demand(!roll.links, "malformed_event");
  }

  /** Also fills in the faces of each private roll.
   * @param {string | undefined} seed @param {any[]} rolls @param {import("./dice.js").Progress} [progress] */
  async reveal(seed, rolls, progress) {
    demand(seed, "not_revealed");
    demand((await sealedSeal(this.terms, seed)) === this.seal, "commitment_mismatch");
    const roller = await sealedRoller(this.gameId, seed, this.contributions);
    await checkDice(
      rolls.filter(({ dice }) => dice),
      roller,
      progress,
    );
    for (const roll of rolls)
      if (!roll.dice) rolls[roll.index] = { ...roll, dice: await roller(roll.index, sidesIn(roll)) };
    this.seed = seed;
  }

  /** Undefined unless that is the seed that was sealed. @param {string | undefined} seed @param {Message} roll */
  async facesFrom(seed, roll) {
    if (!seed || (await sealedSeal(this.terms, seed)) !== this.seal) return undefined;
    return (await sealedRoller(this.gameId, seed, this.contributions))(roll.index, sidesIn(roll));
  }

  /** @param {boolean} anyDice */
  openings(anyDice) {
    const version = anyDice ? { format: "fairdice-sealed/2" } : { version: 1 };
    return { ...version, contributions: this.ready ? this.contributions : [null, null], seed: this.seed };
  }

  /** @param {number} seat */
  hasBound(seat) {
    return this.pledges.has(seat);
  }

  /** The command that gives what a seat owes. @param {number} seat @param {string} secret */
  async answer(seat, secret) {
    if (this.pledges.size === 2) return { type: "contribute", contribution: secret };
    return { type: "pledge", pledge: await pledgeOf(this.seal, seat, secret) };
  }
}

export class BlindScheme extends Scheme {
  owing = [0, 1];
  tips = ["", "", ""];
  /** Each party's link for the latest roll. */
  #used = this.tips;
  #position = 1;
  /** @type {Promise<string[]> | undefined} */
  #ownChain;

  /** @param {Message} event */
  async apply(event) {
    if (event.type === "tipped" && !this.ready) {
      this.tips[event.seat] = event.tip;
      this.owing = this.owing.filter((seat) => seat !== event.seat);
    } else if (event.type === "sealed" && !this.ready && !this.owing.length && event.tip) {
      this.tips[2] = event.tip;
      demand((await blindSeal(this.terms, this.tips)) === event.seal, "commitment_mismatch");
      this.seal = event.seal;
      this.ready = true;
    } else {
      demand(["asked", "linked"].includes(event.type) && this.ready && !this.given.length, "out_of_turn");
      if (event.link) await this.#checkLink(event.seat, event.link);
      this.given = event.link ? [event.seat] : [];
      this.owing = event.link ? [1 - event.seat] : [0, 1];
    }
  }

  /** @param {Message} roll */
  async rolled({ links, index, dice, sides }) {
    demand(links, "malformed_event");
    demand(this.owing.length < 2, "out_of_turn");
    await Promise.all([0, 1, 2].map((party) => this.#checkLink(party, links[party])));
    demand(`${await blindRoll(this.gameId, index, links, sides)}` === `${dice}`, "dice_mismatch", { roll: index });
    this.#used = links;
    this.#position++;
    this.owing = [];
    this.given = [];
  }

  /** @param {string | undefined} seed */
  async reveal(seed) {
    demand(!seed, "malformed_event");
  }

  /** @param {boolean} anyDice */
  openings(anyDice) {
    return { format: anyDice ? "fairdice-blind/2" : "fairdice-blind/1", tips: this.tips, links: this.#used };
  }

  /** @param {number} seat */
  hasBound(seat) {
    return Boolean(this.tips[seat]);
  }

  /** @param {number} seat @param {string} secret */
  async answer(seat, secret) {
    const links = await (this.#ownChain ??= chain(this.gameId, seat, this.maxRolls, secret));
    return this.ready ? { type: "link", link: links[this.#position] } : { type: "tip", tip: links[0] };
  }

  /** @param {number} party @param {string} link */
  async #checkLink(party, link) {
    demand((await linkBefore(this.gameId, party, this.#position, link)) === this.#used[party], "broken_link");
  }
}
