from assistant.cli.main import main

main(prog_name="churn-assistant")
