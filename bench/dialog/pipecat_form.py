"""The form as a Pipecat flow, with a node for each field. Prints what the bot said and what it collected, as JSON.

Usage: pipecat_form.py BASE_URL own|fixed FIELDS_JSON
"""

import asyncio
import json
import sys
from typing import Any

from loguru import logger

logger.remove()

from pipecat.flows import FlowManager, FlowsFunctionSchema, NodeConfig
from pipecat.frames.frames import Frame, LLMFullResponseEndFrame, LLMMessagesAppendFrame, LLMTextFrame, TTSSpeakFrame
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.workers.runner import WorkerRunner

base_url, wording = sys.argv[1:3]
fields: list[dict[str, Any]] = json.loads(sys.argv[3])
collected: dict[str, Any] = {}


class Listener(FrameProcessor):
    def __init__(self) -> None:
        super().__init__()
        self.said: asyncio.Queue[str] = asyncio.Queue()
        self.text = ""

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, (LLMTextFrame, TTSSpeakFrame)):
            self.text += frame.text
        if isinstance(frame, (LLMFullResponseEndFrame, TTSSpeakFrame)) and self.text:
            self.said.put_nowait(self.text)
            self.text = ""
        await self.push_frame(frame, direction)


def fixed(text: str) -> dict[str, Any]:
    return {"respond_immediately": False, "pre_actions": [{"type": "tts_say", "text": text}]}


def node(index: int) -> NodeConfig:
    if index == len(fields):
        return NodeConfig(name="done", task_messages=[], **fixed("Booked."))
    name = fields[index]["name"]

    async def record(arguments: dict[str, Any], _: FlowManager) -> tuple[dict[str, Any], NodeConfig]:
        collected[name] = arguments["value"]
        return {"saved": name}, node(index + 1)

    function = FlowsFunctionSchema(
        name=f"record_{name}", description="Records it.", properties={"value": {}}, required=["value"], handler=record
    )
    asking = fixed(f"Your {name}?") if wording == "fixed" or index == 0 else {}
    task = {"role": "developer", "content": f"Ask for the {name}."}
    return NodeConfig(name=name, task_messages=[task], functions=[function], **asking)


async def main() -> None:
    llm = OpenAILLMService(api_key="none", base_url=base_url)
    pair, listener = LLMContextAggregatorPair(LLMContext()), Listener()
    worker = PipelineWorker(Pipeline([pair.user(), llm, listener, pair.assistant()]))
    flow = FlowManager(worker=worker, llm=llm, context_aggregator=pair)
    runner = WorkerRunner(handle_sigint=False)
    await runner.add_workers(worker)
    running = asyncio.create_task(runner.run())
    await flow.initialize(node(0))
    said = [await listener.said.get()]
    for field in fields:
        # A fixed phrase is said before its node is in place, and a user is slower than that.
        while flow.current_node != field["name"]:
            await asyncio.sleep(0.01)
        message = {"role": "user", "content": json.dumps({field["name"]: field["answer"]})}
        await worker.queue_frame(LLMMessagesAppendFrame([message], run_llm=True))
        said.append(await listener.said.get())
    print(json.dumps({"said": said, "collected": collected}))
    await worker.cancel()
    await running


asyncio.run(asyncio.wait_for(main(), 60))
