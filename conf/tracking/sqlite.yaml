enabled: true
uri: null # mlflow.db in the results folder, unless you name a server
