# micromamba create -f environment.yml && micromamba run -n logitlab snakemake
name: logitlab
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.15
  - pip
  - pip: # Snakemake is not on conda-forge, and one list of versions serves both set-ups
      - -r requirements.txt
      - -e .
