"""What the commands show in a terminal. Text from logs is only ever put in `Text`, which has no markup."""
