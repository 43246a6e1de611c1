// Stands in for the server on a shared page: it looks frames up in what Python has recorded.

const USUAL_SPEED = 1;

export class RecordedLink {
  view = {};
  #have = {};
  #index = 0;
  #speed = USUAL_SPEED;
  #timer = null; // while it plays
  #paint = null;

  constructor({ parts, speeds, always }, { moments }) {
    Object.assign(this, { parts, speeds, always, moments });
  }

  get moment() { return this.moments[this.#index]; }

  // What was chosen is shown at the nearest moment that has it.
  look(changes) {
    if (changes.chosen) {
      const index = this.#nearest((moment, at) => (has(moment, changes.chosen) ? Math.abs(at - this.#index) : Infinity));
      if (!has(this.moments[index], changes.chosen)) return;
      this.#stopAt(index);
    }
    Object.assign(this.view, changes);
    this.#show();
  }

  send(name, value) {
    const [now, last, number] = [this.#index, this.moments.length - 1, Number(value)];
    const stops = (moment, at) => moment.units.includes(this.view.unit) && (at - now) * number > 0;
    const commands = {
      play: () => this.#timer ?? this.#playFrom(now === last ? 0 : now),
      pause: () => this.#stopAt(now),
      toggle: () => commands[this.#timer ? "pause" : "play"](),
      step: () => this.#stopAt(number > 0 ? (this.moments.findIndex(stops) + 1 || last + 1) - 1 : Math.max(0, this.moments.findLastIndex(stops))),
      seek: () => this.#stopAt(this.#nearest(({ step }) => Math.abs(step - number))),
      scrub: () => this.#stopAt(this.#nearest(({ place }) => Math.abs(place - number))),
      end: () => this.#stopAt(last),
      speed: () => (this.#speed = number),
      faster: () => (this.#speed = Math.min(Math.max(0, this.#speed + number), this.speeds.length - 1)),
    };
    commands[name]?.();
    this.#show();
  }

  // Resolves when the page has turned to something else.
  async run(alive, { paint }) {
    this.#paint = (frame) => (alive() ? paint(frame) : []);
    this.#show();
    while (alive()) await new Promise((resolve) => setTimeout(resolve, 250));
    this.#stopAt(this.#index);
  }

  #nearest(distance) {
    const distances = this.moments.map(distance);
    return distances.indexOf(Math.min(...distances));
  }

  #stopAt(index) {
    clearTimeout(this.#timer);
    this.#timer = null;
    if (index !== this.#index) this.view.chosen = "";
    this.#index = index;
  }

  #playFrom(index) {
    this.#stopAt(index);
    if (index === this.moments.length - 1) return;
    this.#timer = setTimeout(() => (this.#playFrom(index + 1), this.#show()), this.moment.hold / this.speeds[this.#speed][1]);
  }

  #show() {
    if (!this.#paint) return;
    const applies = ([when]) => Object.entries(when).every(([name, value]) => this.view[name] === value);
    const all = Object.fromEntries(this.moment.looks.filter(applies).flatMap(([, keys]) => keys.map((key) => this.parts[key])));
    const playing = this.#timer !== null;
    all.pace = this.always.pace;
    all.transport = { ...all.transport, speed: this.#speed, pace: this.speeds[this.#speed][0], ...(playing && { status: "playing" }) };
    if (playing) all.status = this.always.playing;
    const changed = Object.entries(all).filter(([name, part]) => this.#have[name] !== part);
    const putOff = this.#paint({ parts: Object.fromEntries(changed), playing });
    for (const [name, part] of changed) if (!putOff.includes(name)) this.#have[name] = part;
    if (putOff.length) setTimeout(() => this.#show(), 50);
  }
}

const has = (moment, chosen) => moment.looks.some(([when]) => when.chosen === chosen);
