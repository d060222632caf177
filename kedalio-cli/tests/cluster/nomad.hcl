# An agent that looks for nothing around it.
disable_update_check = true
bind_addr            = "127.0.0.1"
log_level            = "info"

acl {
  enabled = true
}

consul {
  auto_advertise   = false
  client_auto_join = false
  server_auto_join = false
}

client {
  # More than the machine has, so that only Kedalio's ceiling limits the jobs.
  cpu_total_compute = 100000
  memory_total_mb   = 200000
  disk_free_mb      = 100000
  # The test reads the logs of ended jobs, also on a disk that is nearly full.
  gc_disk_usage_threshold  = 100
  gc_inode_usage_threshold = 100

  options = {
    "driver.allowlist"     = "raw_exec"
    "fingerprint.denylist" = "env_aws,env_azure,env_digitalocean,env_gce,consul,vault"
  }
}

plugin "raw_exec" {
  config {
    enabled = true
  }
}
