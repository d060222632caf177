# All that the server's token needs.
namespace "kedalio" {
  capabilities = ["list-jobs", "submit-job"]

  variables {
    path "nomad/jobs/kedalio-*" {
      capabilities = ["write", "destroy"]
    }
  }
}
