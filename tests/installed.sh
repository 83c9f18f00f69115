#!/usr/bin/env bash
# Installs erclab into a clean environment, and sweeps from a folder that might confuse it.
# The argument is what pip installs, such as a git URL. The default is a wheel built here.
# It uses $PYTHON, or else the newest supported Python that it can find or install.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'cat "$scratch/my work/complaints" 2> /dev/null || true; rm -rf "$scratch"' EXIT

make_environment() {
    "$1" -m venv --clear "$scratch/environment"
}

make_newest_environment() {
    local installed=$scratch/python
    for version in 3.14 3.13 3.12 3.11; do
        make_environment "python$version" &> /dev/null && return
        command -v micromamba > /dev/null &&
            micromamba create --yes --prefix "$installed$version" --channel conda-forge \
                --override-channels "python=$version" &> /dev/null &&
            make_environment "$installed$version/bin/python" && return
        echo "Python $version is not here, and could not be installed with micromamba"
    done
    make_environment python3
}

if [ -n "${PYTHON:-}" ]; then make_environment "$PYTHON"; else make_newest_environment; fi
bin=$scratch/environment/bin
echo "Checking the installed package on $("$bin/python" --version)"
if [ $# -eq 0 ]; then
    "$bin/pip" wheel --quiet --no-deps --wheel-dir "$scratch" "$root"
    set -- "$scratch"/erclab-*.whl
fi
"$bin/pip" install --quiet --constraint "$root/constraints.txt" "$1"

mkdir -p "$scratch/my work/pipeline"
cd "$scratch/my work"
echo 'raise SystemExit("not erclab")' | tee analysis.py > pipeline/__init__.py
cp "$root/examples/gang.csv" .
"$root/tests/isolated.sh" "$bin/erclab" sweep n=5,6,7,8 seed=0,1,2 2> complaints | tee printed
test ! -s complaints
grep -q '72 runs: 72 converged' printed
test -s results/paper/report/index.html -a -s results/paper/mlflow.db
echo 'import erclab; print(erclab.check(erclab.read_tableaux("gang.csv")))' > analysis.py
"$bin/python" analysis.py | grep 'HG: a weighting fits'
"$bin/erclab" convert gang.csv gang.xlsx
"$bin/erclab" learn gang.xlsx --rule truncated --latex gang.tex | grep 'fraction correct: 1.000'

cp "$root"/examples/{deletion.csv,deletion_wugs.csv,devoicing.txt} .
"$bin/erclab" rank devoicing.txt --page analysis.docx | grep '1 of the 6 rankings fit'
"$bin/erclab" learn deletion.csv --rule maxent --batch --save deletion.grammar > /dev/null
"$bin/erclab" predict deletion.grammar deletion_wugs.csv | grep 'blickst end.*0.700'
"$bin/erclab" compare deletion.csv --without Max/_V | grep 'all constraints'
"$bin/erclab" typology syllables | grep 'OT: 12 languages'
"$bin/erclab" rank "$root/examples/final_devoicing.toml" | grep 'VoicedCoda ≫ Ident(voice)'
"$bin/erclab" check metrics --language 41 | grep 'OT: a ranking'
