type: source
