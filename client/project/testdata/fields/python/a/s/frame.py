from clair import Trouve

trouve = Trouve(df_fn=lambda: None)
