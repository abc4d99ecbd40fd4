// What the page says and offers for each kind of model.

const KINDS = {
  squad: {
    name: "Reader",
    summary: "It answers in your passage's own words.",
    context: "Passage",
    meaning: "A percentage is the estimated chance that an answer is right.",
    examples: [
      {
        name: "Lighthouse",
        question: "Who designed the lighthouse?",
        context:
          "The lighthouse on Skerrow Point was built in 1871, after three ships were lost on " +
          "the reef in one winter. Its designer, Maren Holt, chose granite from the mainland " +
          "because the local stone crumbled in salt air. The lamp burned paraffin until 1954 " +
          "and can be seen from 22 miles away. Today the keeper's cottage is a bird observatory.",
      },
      {
        name: "Review",
        question: "How long does the battery last?",
        context:
          "got these headphones for my commute and honestly love them 🎧 the battery lasts " +
          "about nine days for me, and they fold small enough for a coat pocket. only gripe is " +
          "the microphone, which picks up every bus that goes by. paid £59 in the spring sale.",
      },
      {
        name: "Incident",
        question: "What caused the outage?",
        context:
          "Checkout was down for 47 minutes on Tuesday morning. The outage was caused by an " +
          "expired certificate on the payment gateway. Priya Raman noticed the errors at 09:12 " +
          "and restored service by moving traffic to the standby cluster. Certificates will now " +
          "be renewed thirty days before they run out.",
      },
    ],
  },
  babi: {
    name: "Story model",
    summary: "It writes its answer, and gives none to forms of sentence that it was not taught.",
    context: "Story",
    meaning:
      "A percentage is how likely the model finds the answer. " +
      "Trust it only on stories like those that it was trained on.",
    examples: [], // Only those from its own run are in words that it knows.
  },
};

/** Returns the entry of KINDS for what the server describes, or one like it for documents. */
export function kindOf({ dataset, documents }) {
  if (!documents) return KINDS[dataset];
  return { ...KINDS[dataset], summary: "It answers in the documents' own words." };
}

/** Returns a line such as "Story model “stories”, task 2". */
export function nameOf({ dataset, name, task, source }) {
  const parts = [
    KINDS[dataset].name + (name ? ` “${name}”` : ""),
    task && (task === "all" ? "all tasks" : `task ${task}`),
    source === "sample" && "trained on generated data",
  ];
  return parts.filter(Boolean).join(", ");
}
