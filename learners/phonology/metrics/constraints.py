"""Tesar and Smolensky's twelve constraints, in the notation of systems."""

# Under Praat's names, and in its order.
CONSTRAINTS = {
    "WSP": "*[H -stress]",
    "FtNonfinal": "*[head])",
    "Iambic": "*[dependent])",
    "Parse": "*[unfooted]",
    "FootBin": "*(L)",
    "WFL": "*#[unfooted]",
    "WFR": "*[unfooted]#",
    "Main-L": "align main left",
    "Main-R": "align main right",
    "AFL": "align left",
    "AFR": "align right",
    "Nonfinal": "*)#",
}
