"""`contextor table`: the ablations of the paper, trained on CoNaLa alone."""
