class: GalaxyWorkflow
label: "bioclust: co-clustering and GO validation"
doc: Cluster genes by their time courses in one or more experiments, and score the clusters against the Gene Ontology.
license: BSD-3-Clause
release: "0.1"
creator:
  - {class: Organization, name: The bioclust developers}
inputs:
  Time courses:
    type: collection
    collection_type: list
    doc: A table for each experiment, with genes in rows and times in columns. The results use the elements' names.
  Gene Ontology:
    type: data
    format: [obo]
    doc: An OBO file, such as go-basic.obo.
  GO annotations:
    type: data
    doc: A GAF, GPAD or gene2go file, or a table of genes and GO IDs, uploaded as tabular.
  Seed:
    type: int
    default: 0
    doc: Fixes the result.
outputs:
  Clusters: {outputSource: Co-clustering/clusters}
  Co-clustering report: {outputSource: Co-clustering/html_report}
  GO scores: {outputSource: Validation/scores}
  Enriched terms: {outputSource: Validation/enrichment}
  Validation report: {outputSource: Validation/html_report}
steps:
  Co-clustering:
    doc: Cluster the genes in all the experiments together.
    tool_id: bioclust_cocluster
    state:
      files: {$link: Time courses}
      seed: {$link: Seed}
  Validation:
    doc: Score the clusters, without the annotations that were inferred from expression.
    tool_id: bioclust_validate
    state:
      clusters: {$link: Co-clustering/clusters}
      obo: {$link: Gene Ontology}
      annotations: {$link: GO annotations}
      seed: {$link: Seed}
      go:
        exclude_evidence: IEP,HEP,RCA
