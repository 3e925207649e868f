"""The field's words, in the order in which one meets them."""

GLOSSARY = {
    "Pool": "The trained classifiers that a method can choose from. Each is a member.",
    "Instance": "The one row that is being classified.",
    "Ensemble": "The members that vote on an instance.",
    "Dynamic selection": "Choosing the ensemble anew for each instance. Static selection chooses once for all.",
    "Training, validation and test rows": (
        "Members learn from the first, are judged on the second, and everything is scored on the third."
    ),
    "Region of competence": "The validation rows near the instance, usually its k nearest neighbours.",
    "Competence": "A method's estimate of how likely a member is to be right on this instance.",
    "Oracle": "A chooser that knows the answer, so it is right whenever any member is.",
    "Fallback": "When nobody qualifies, the whole pool votes.",
    "Diversity": "How much members disagree. Here, the share of rows on which a pair votes differently.",
    "Kappa": "Two members' agreement beyond chance: 1 for clones, 0 for unrelated ones.",
    "Meta-learner": "A model that predicts which members are right, not which class is.",
    "Loss and risk": "A loss scores one selection against one outcome. Risk is the loss to be expected.",
    "Task loss": "1 unless more than half of the selected members are right.",
    "Classifier chain": "Meta-learners in a row, each told how the earlier members did.",
    "PTM": "Probability-based template matching: rows are near if the members give them similar probabilities.",
}
