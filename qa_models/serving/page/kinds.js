// What the page says and offers for each kind of model.

export const KINDS = {
  squad: {
    name: "A Match-LSTM reader. It answers with a span of your passage.",
    context: "Passage",
    caption:
      "Each column is a word of the passage, and shows how it weighed the question's words. " +
      "The last two rows say where the answer is likely to start and to end.",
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
    name: "A bAbI model. It writes its answer, and knows only the words that it was trained on.",
    context: "Story",
    caption: "Each column is one look at the story, and shows the weight that each part got.",
    examples: [
      {
        name: "Task 1",
        question: "Where is Sandra?",
        context:
          "Sandra went to the office.\nDaniel journeyed to the office.\n" +
          "Sandra travelled to the garden.\nJohn moved to the bedroom.\n" +
          "Daniel went back to the hallway.",
      },
      {
        name: "Task 2",
        question: "Where is the milk?",
        context:
          "Daniel moved to the kitchen.\nDaniel grabbed the milk there.\n" +
          "Mary travelled to the bedroom.\nDaniel journeyed to the garden.\n" +
          "Mary took the apple there.",
      },
      {
        name: "Task 8",
        question: "What is John carrying?",
        context:
          "John took the apple there.\nMary went to the hallway.\nJohn grabbed the milk there.\n" +
          "John got the football there.\nJohn dropped the apple.",
      },
      {
        name: "Generated sample",
        question: "Where is Carla?",
        context:
          "Carla walked to the attic.\nDev hurried to the barn.\nCarla ran to the orchard.\n" +
          "Ada walked to the studio.",
      },
    ],
  },
};
