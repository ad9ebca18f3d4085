"""A three-agent app on the OpenAI Agents SDK, and a program that runs it with a scripted model."""

TOOLS = '''\
from agents import function_tool


@function_tool
def book_flight(destination: str) -> str:
    """Book a flight."""
    return "Booked."


@function_tool
def cancel_flight(confirmation: str) -> str:
    """Cancel a flight."""
    return "Cancelled."


@function_tool(name_override="update_seat")
def move_passenger(seat: str) -> str:
    """Change the seat on a booking."""
    return "Seat updated."


@function_tool
def issue_refund(confirmation: str) -> str:
    """Refund a ticket."""
    return "Refunded."
'''
STYLE = '''\
HOUSE_STYLE = """You work for Skylark Air. Be brief and warm.
A checked bag costs $40."""
'''
AGENTS = '''\
from agents import Agent, Runner, handoff, input_guardrail

from .style import HOUSE_STYLE
from .tools import book_flight, cancel_flight, move_passenger

TIMEOUT = 75

screener = Agent(name="Screener", instructions="Say whether the message is about air travel.")


@input_guardrail
async def on_topic(context, agent, said):
    return await Runner.run(screener, said)


def seat_instructions(context, agent):
    return (
        f"{HOUSE_STYLE}\\n"
        "You change seats for passengers.\\n"
        f"1. The booking is {context.context}.\\n"
        "2. Ask which seat they want, then use update_seat."
    )


seat_agent = Agent(name="Seat Agent", instructions=seat_instructions, tools=[move_passenger])

flights_agent = Agent(
    name="Flights Agent",
    instructions=f"""You book and cancel flights. Confirm the details with the passenger first.

{HOUSE_STYLE}""",
    tools=[
        book_flight,
        cancel_flight,
    ],
)

triage_agent = Agent(
    name="Triage Agent",
    instructions=HOUSE_STYLE + " Ask what they need. For lost bags, transfer to the Baggage Agent.",
    handoffs=[seat_agent, handoff(agent=flights_agent)],
)
seat_agent.handoffs.append(triage_agent)
flights_agent.handoffs = [triage_agent]
'''
FILES = {
    "airline/__init__.py": "",
    "airline/tools.py": TOOLS,
    "airline/style.py": STYLE,
    "airline/agents.py": AGENTS,
    "package.json": '{"name": "airline-ui"}',
}

# Given scripts on standard input, prints the calls, and what the SDK gave the model for each agent.
DRIVER = """
import asyncio, json, sys
from agents import Model, ModelResponse, RunConfig, Runner, Usage, set_tracing_disabled
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputMessage, ResponseOutputText
from airline import agents as app

set_tracing_disabled(True)


class Scripted(Model):
    def __init__(self, steps):
        self.steps, self.given = list(enumerate(steps)), None

    async def get_response(self, system_instructions, input, model_settings, tools, *_, **__):
        self.given = {"prompt": system_instructions, "tools": [tool.name for tool in tools]}
        number, step = self.steps.pop(0)
        if step.startswith("transfer_to_"):
            item = ResponseFunctionToolCall(
                type="function_call", call_id=f"c{number}", name=step, arguments="{}"
            )
        else:
            text = ResponseOutputText(type="output_text", text=step, annotations=[])
            item = ResponseOutputMessage(
                id=f"m{number}", type="message", role="assistant", status="completed", content=[text]
            )
        return ModelResponse(output=[item], usage=Usage(), response_id=None)

    def stream_response(self, *_, **__):
        raise NotImplementedError


async def talk(agent, asks, steps):
    model, items = Scripted(steps), []
    for ask in asks:
        items.append({"role": "user", "content": ask})
        result = await Runner.run(agent, items, context="B1", run_config=RunConfig(model=model))
        agent, items = result.last_agent, result.to_input_list()
    return items, model.given


async def main():
    calls = [(await talk(app.triage_agent, *script))[0] for script in json.load(sys.stdin)]
    agents = (app.triage_agent, app.seat_agent, app.flights_agent)
    given = {agent.name: (await talk(agent, ["Hi."], ["Hello."]))[1] for agent in agents}
    print(json.dumps({"calls": calls, "given": given}))


asyncio.run(main())
"""


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
