"""The one DynamoDB table: its keys, its writes and a call's view of it."""
