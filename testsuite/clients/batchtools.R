library(batchtools)
options(batchtools.verbose = FALSE, batchtools.progress = FALSE)
registry <- makeRegistry("registry", conf.file = NA)
registry$cluster.functions <- makeClusterFunctionsSGE("sge-simple", scheduler.latency = 0, fs.latency = 0)
work <- function(n) {
  if (n == 0) stop("broken")
  if (n < 0) Sys.sleep(1000)
  n * n
}
invisible(batchMap(work, c(2, 3, 0, -1)))
submitJobs(resources = list(queue = "all.q"))
cat("all went well:", waitForJobs(1:3, sleep = 0.5), "\n")
cat("results:", unlist(reduceResultsList(findDone())), "\n")
cat("errors:", findErrors()$job.id, "expired:", nrow(findExpired()), "running:", findRunning()$job.id, "\n")
cat("killed:", killJobs(4)$killed, "\n")
