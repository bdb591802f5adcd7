from clair import Trouve

trouve = Trouve(type="view", sql="select 1")
