"""The chance that an answer from a video's words is right. Chosen on the first talks in benchmarks/."""

from vqa.reasoning.vlm.confidence import Scale

# The reader's margin; the share of the question's keywords near its answer; that passage's similarity to the question;
# whether the answer is of the sort that is asked for
READ = Scale(-0.8, (0.35, 1.8, 1.9, 1.0))

PLAIN = 0.95  # of what is stored in so many words
IN_OTHER_WORDS = 0.65
ABSENT = 0.88  # that what no passage comes near isn't there
NEARLY_THERE = 0.55  # the same where one does come near
UNPLACED = 0.6  # that a voice is the person's who is asked about
ONE_OF_SEVERAL = 0.5  # that the most prominent text is the one that is meant
UNREAD = 0.45  # the most for what the VLM reads where no text was found
IN_A_TABLE = 0.9
STATED = 0.8  # of a yes or no that compares the question with one sentence
SUMMARY = 0.75
SHOTS, EACH_CUT, MANY_SHOTS = 0.85, 0.9, 0.2  # of their number with no cut; the factor for each one; the least

LEAST = 0.5  # under this, the reader's answer isn't given
SURE = 0.7  # from this up, the pictures aren't asked as well

SAME_MEANING, NEAR_MEANING, UNRELATED = 0.5, 0.38, 0.2  # cosine similarities of a topic and a passage
