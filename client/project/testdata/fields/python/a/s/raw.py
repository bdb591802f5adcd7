from clair import Trouve

trouve = Trouve(type="source")
