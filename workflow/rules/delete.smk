# --delete-all-output sees no further than a checkpoint that is due, and nothing that has left the
# config. So it is shown one job that made all we ever wrote. Absolute paths keep this rule from
# competing with the others.


rule everything_written:
    output:
        [
            directory(path.absolute()) if path.is_dir() else path.absolute()
            for path in everything_written(ROOT)
        ],


EVERYTHING = rules.everything_written.output
