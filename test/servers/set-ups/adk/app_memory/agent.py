"""Keeps its notes under `app:`, which ADK shares between all users, where `user:` was meant."""
from google.adk.agents import LlmAgent
from per_user.agent import Repeater


def take_note(callback_context):
    notes = callback_context.state.get("app:notes", [])
    callback_context.state["app:notes"] = [*notes[-20:], callback_context.user_content.parts[0].text]


root_agent = LlmAgent(name="app_memory", model=Repeater(model="scripted"), before_agent_callback=take_note)
