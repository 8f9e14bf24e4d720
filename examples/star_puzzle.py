"""From four examples to the rule behind them."""

import induct

print(induct.solve("6⋆8=62, 7⋆1=15, 5⋆2=17, 3⋆10=43, 3⋆5=?"))
