// Asking, and the answer with its evidence and reasoning.
import { post } from "./api.js";
import { clock, fill, h } from "./dom.js";

const MODELS = { auto: "Auto", program: "Program", vlm: "VLM", hstt: "HSTT", ghr: "GHR-VQA" };

export function askPanel(moment, suggestions) {
  const box = h("input", { type: "text", maxlength: 600, required: true, "data-primary": true, "aria-label": "Question", placeholder: "Ask about this video" });
  const model = h("select", { "aria-label": "Model" }, Object.entries(MODELS).map(([value, name]) => h("option", { value }, name)));
  const result = h("div", { class: "result", "aria-live": "polite" });
  let history = [];

  function ask(question) {
    box.value = question;
    moment.seek(moment.t, null);
    const line = { video: moment.graph.video.id, question, model: model.value, explain: true, history, now: moment.t };
    fill(result, "Thinking…", async () => {
      const reply = await post("ask", line);
      history = [...history.slice(-20), { question, answer: reply.answer }];
      return answerView(reply, moment);
    });
  }

  const submit = (event) => {
    event.preventDefault();
    ask(box.value);
  };
  return [
    h("form", { class: "row", onsubmit: submit }, box, model, h("button", { class: "primary" }, "Ask")),
    h("div", { class: "chips" }, suggestions.map((text) => h("button", { type: "button", onclick: () => ask(text) }, text))),
    result,
  ];
}

function answerView({ answer, confidence, model, reason, evidence, explanation }, moment) {
  const pieces = evidence.map((item) => {
    const choose = (event) => {
      pieces.forEach((piece) => (piece.ariaPressed = piece === event.currentTarget));
      moment.seek(item.boxes?.[0].t ?? item.start, item);
    };
    return h("button", { type: "button", "aria-pressed": "false", onclick: choose },
      h("span", { class: "time" }, clock(item.start, 1) + (item.end > item.start ? `–${clock(item.end, 1)}` : "")), item.label);
  });
  const { tokens = [], program, steps = [] } = explanation ?? {};
  return [
    h("p", { class: answer === null ? "answer none" : "answer" }, answer ?? "I can't tell"),
    reason && h("p", { class: "reason" }, `${reason[0].toUpperCase()}${reason.slice(1)}.`),
    h("p", { class: "row confidence" },
      answer !== null && [h("progress", { value: confidence, "aria-label": "Confidence" }), `${Math.round(100 * confidence)}% confident · `],
      `answered by ${MODELS[model]}`),
    pieces.length > 0 && [h("h3", {}, "Evidence"), h("div", { class: "evidence" }, pieces)],
    h("h3", {}, "Words by graph level"),
    h("p", { class: "tokens" }, tokens.map(([word, level]) => [h("span", { class: level, title: level }, word), " "])),
    steps.length > 0 && h("details", {}, h("summary", {}, "Reasoning steps"),
      program && h("code", {}, program),
      h("ol", { class: "steps" }, steps.map(({ operation, nodes }) =>
        h("li", {}, h("code", {}, operation), (nodes.length ? nodes : ["nothing"]).map((node) => h("small", {}, node)))))),
  ];
}
