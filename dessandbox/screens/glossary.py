"""The field's words, in the order in which one meets them. Every page explains them where they stand."""

from typing import NamedTuple

from dessandbox.methods.measures import MEASURES


class Term(NamedTuple):
    """`words` is a regular expression for the ways in which a sentence says it, in any case."""

    title: str
    words: str
    meaning: str


GLOSSARY = (
    Term("Classifier", "classifiers?", "A model that is shown a point, and answers with a class, such as A or B."),
    Term("Pool", "(whole )?pool", "The trained classifiers that a method can choose from. Each is a member."),
    Term("Member", "members?", "One classifier of the pool. It may be right in one place and wrong in another."),
    Term("Method", "method", "A rule for choosing the members that vote."),
    Term("Instance", "instances?", "The one point, or row of the data, that is being classified."),
    Term("Ensemble", "ensemble", "The members that vote on an instance."),
    Term(
        "Dynamic selection",
        "(dynamic|static) selection",
        "Choosing the ensemble anew for each instance. Static selection chooses once for all.",
    ),
    Term("Training rows", "training (rows?|share)", "The rows that the members learn from."),
    Term(
        "Validation rows",
        "validation (rows?|share)",
        "Rows of known class that the members have not learned from. A method judges the members on them.",
    ),
    Term("Test rows", "test (rows?|share)", "Rows that neither members nor methods have seen. Scores come from them."),
    Term(
        "Neighbours",
        "(nearest )?neighbours?|region of competence",
        "The validation rows nearest to the instance, usually k of them. They are its region of competence.",
    ),
    Term("Boundary", "boundar(y|ies)", "The line along which a member changes its answer from one class to another."),
    Term("Competence", "competence|competent", "A method's estimate of how likely a member is to be right here."),
    Term("Local accuracy", "local accuracy", "The share of the neighbours that a member gets right."),
    Term("Fallback", "fallback", "When no member qualifies, the whole pool votes."),
    Term("Oracle", "oracle", "A chooser that knows the answer, so it is right whenever any member is."),
    Term("Baseline", "baselines?", "A model without dynamic selection, to compare the methods with."),
    Term("k-NN", r"[k\d]+-NN", "A baseline that answers with the commonest class among the k nearest rows."),
    Term("Random forest", "(random )?forest", "A strong baseline: the vote of many decision trees, without the pool."),
    Term("Cross-fitting", "cross-fit(ted|ting)?", "Fitting a member five times, each without a fifth of the rows."),
    Term(
        "Diversity",
        "diversity",
        "How much members disagree. Here, the share of rows on which a pair votes differently.",
    ),
    Term(
        "Objective", "objective", "What the search tries to raise: w times local accuracy plus 1 − w times diversity."
    ),
    Term("Kappa", "kappa", "Two members' agreement beyond chance: 1 for clones, 0 for unrelated ones."),
    Term(
        "PTM",
        "PTM",
        "Probability-based template matching: rows are near if the members give them similar probabilities.",
    ),
    Term("Meta-learner", "meta-learners?", "A model that predicts which members are right, not which class is."),
    Term(
        "Meta-features",
        "meta-features|RBF",
        "What the meta-learner sees. Raw features give it straight boundaries, and RBF features let them bend.",
    ),
    Term("Classifier chain", "(classifier )?chain", "Meta-learners in a row, each told how the earlier members did."),
    Term("Scenario", "scenarios?", "One way that things may turn out: which members are right, and which are wrong."),
    Term("Candidate", "candidates?", "A set of members that might be selected."),
    Term("Task loss", "task loss", "1 unless more than half of the selected members are right."),
    Term("Loss", "loss(es)?", "A number for how badly a selection does in one scenario. 0 is perfect."),
    Term("Risk", "(task )?risks?", "The loss to be expected. For the task loss, the chance that the vote is wrong."),
    Term("Minimizer", "minimizers?", "The selection with the lowest risk under some loss."),
    Term(
        "Beam search",
        "beam( search)?",
        "It follows a few of the likeliest paths through the chain, and ends on the best.",
    ),
    Term(
        "ε-approximation", "ε-approximation", "It extends the likeliest path so far, and drops any less likely than ε."
    ),
    *(Term(measure.title, measure.noun, measure.about) for measure in MEASURES.values()),
)
