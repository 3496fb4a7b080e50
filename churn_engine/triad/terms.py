"""The names of a score's parts. The tools read them without loading a model."""

CROSS_DOMAIN = "cross_domain"
NEIGHBOURS = "<neighbours>"  # the paper's media agent has one contribution, as its vote does not split by input
TERM_TITLES = {
    "behavioral": "behavioural agent",
    "media": "media agent",
    "strategic": "strategic agent",
    CROSS_DOMAIN: "cross-domain term",
}
