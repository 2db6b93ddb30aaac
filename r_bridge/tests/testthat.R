library(testthat)
library(bioclust)

test_check("bioclust")
