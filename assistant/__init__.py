"""The agent, the web app and the command line."""

import os

# Gradio reads these when first imported. By default it reports home, and saves calls in the browser.
os.environ.update(GRADIO_ANALYTICS_ENABLED="False", GRADIO_RUN_HISTORY="False")
# With either of these set, LangChain fails every turn that it may not trace.
os.environ.update(LANGCHAIN_TRACING="false", LANGCHAIN_HANDLER="false")
