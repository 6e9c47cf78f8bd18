[
    rule_files!["integer.rules", "cast.rules", "compare.rules", "float.rules"],
    rule_files!["index.rules"],
]
