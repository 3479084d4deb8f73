"""How well the rules predict the items of baskets."""

from fpdist.rules.evaluate import hit_rate as hit_rate
