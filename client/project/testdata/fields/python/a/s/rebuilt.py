from clair import RunConfig, Trouve

trouve = Trouve(sql="select 1", run_config=RunConfig(run_mode="full_refresh", auto_rebuild=True))
