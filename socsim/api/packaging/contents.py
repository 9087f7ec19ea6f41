"""What the parts of a package are called."""

README = "README.md"
SCENARIO = "scenario.yaml"
DESIGN = "design.json"
REQUIREMENTS = "requirements.txt"
ANSWERS = "answers.csv"
RESULTS = "results"
REPORT = "report.html"
DATABASE = "results.duckdb"
MANIFEST = "manifest.sha256"

OWN_NAMES = (README, SCENARIO, DESIGN, REQUIREMENTS, ANSWERS, RESULTS, REPORT, DATABASE, MANIFEST)
