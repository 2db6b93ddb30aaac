# The version and the dependencies come from the Python package.
{% set version = load_file_regex(load_file="../../bioclust/__init__.py", regex_pattern='__version__ = "(.+)"', from_recipe_dir=True).group(1) %}
{% set pyproject = load_file_data("../../pyproject.toml", from_recipe_dir=True) %}

package:
  name: bioclust
  version: {{ version }}

source:
  git_url: ../..

build:
  number: 0
  noarch: python
  script: {{ PYTHON }} -m pip install . --no-deps --no-build-isolation
  entry_points:
    - bioclust = {{ pyproject["project"]["scripts"]["bioclust"] }}
  run_exports:
    - {{ pin_subpackage("bioclust", max_pin="x.x") }}

requirements:
  host:
    - python {{ pyproject["project"]["requires-python"] }}
    - hatchling
    - pip
  run:
    - python {{ pyproject["project"]["requires-python"] }}
    {% for requirement in pyproject["project"]["dependencies"] %}
    - {{ requirement | replace("matplotlib", "matplotlib-base") | replace(">=", " >=", 1) }}
    {% endfor %}

test:
  commands:
    - bioclust --version
    - bioclust demo -o demo-results
    - test -s demo-results/mdi/report.html

about:
  license: {{ pyproject["project"]["license"] }}
  license_file: LICENSE
  summary: {{ pyproject["project"]["description"] }}
