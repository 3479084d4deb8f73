"""Why a model has no rules, or very few, and which thresholds give some.

Every threshold that is offered has been tried. Start reading at `causes`.
"""
