/** The time and the evidence that a video's player, timeline and graph all show. Fires "change" and "seek". */
export class Moment extends EventTarget {
  t = 0;
  evidence = null;

  constructor(graph) {
    super();
    this.graph = graph;
    this.duration = graph.video.duration;
    this.names = new Map(graph.entities.map(({ id, kind, label }) => [id, kind ?? label]));
  }

  nameOf(entity) {
    return this.names.get(entity);
  }

  /** The player has moved on. */
  update(t) {
    this.t = Math.max(0, Math.min(this.duration, t));
    this.dispatchEvent(new Event("change"));
  }

  seek(t, evidence = this.evidence) {
    this.evidence = evidence;
    this.update(t);
    this.dispatchEvent(new Event("seek"));
  }

  /** The index of the nearest scene, or -1 when there is none. */
  get sceneIndex() {
    const { scenes } = this.graph;
    let [low, high] = [0, scenes.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.t > (scenes[middle].t + scenes[middle + 1].t) / 2) low = middle + 1;
      else high = middle;
    }
    return high;
  }

  get actions() {
    return this.graph.actions.filter((action) => action.start <= this.t && this.t <= action.end);
  }

  /** The ids of the entities that the chosen evidence shows now. */
  get highlighted() {
    const { start, end, boxes = [] } = this.evidence ?? {};
    return new Set(start - 0.01 <= this.t && this.t <= end + 0.01 ? boxes.map((box) => box.entity) : []);
  }
}
