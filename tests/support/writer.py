"""The demo's log writer, with the records that only tests need."""

from muse_exporter.demo import writer
from muse_exporter.demo.writer.session import STOPPED
from muse_exporter.demo.writer.task import Task
from tests.support.background_writer import Monitor, Workflow, work_id


class RarerRecords:
    """Wake-ups, monitors, workflows and goals, in a main log or a worker's."""

    def new_worker(self) -> "WorkerWriter":
        return WorkerWriter(self)

    def begin_wake_up(self) -> str:
        """Opens a run that Muse starts by itself."""
        run_id = self.new_id()
        origin = {"payload_type": "inbox_delivery.run_origin", "payload": {"client_id": "muse-runtime"}}
        self.record("runtime.retained_fact", {"kind": "retained_runtime_fact", "run_id": run_id, "record": origin})
        return self.start_run("", run_id=run_id)

    def wake_up(self, message: str = "Still waiting.") -> None:
        """A whole run that Muse starts by itself, in which the model calls no tool."""
        self.begin_wake_up()
        self.model_call()
        self.say(message)
        self.end_run()

    def user_types(self, text: str) -> None:
        blocks = [{"kind": "text", "text": text}]
        self.record("runtime.user_intent.accepted", {"intent_id": self.new_id(), "refill_blocks": blocks})

    def compaction(self, input_tokens: int, output_tokens: int) -> None:
        quantity = {"input_tokens": input_tokens, "output_tokens": output_tokens, "cached_tokens": 0, "unit": "tokens"}
        record = {"usage_family": "compaction", "usage_id": f"usage-{self.new_id()}", "quantity": quantity}
        self.run_event("goal_usage_attribution", record=record)

    def monitor(self, command: str, /, *, persistent: bool = False) -> Monitor:
        """A whole `monitor` call. Its command is running when it returns."""
        call = Monitor(self, "monitor", {"command": command, "persistent": persistent})
        self._announce(call)
        return call.arm()

    def launch_workflow(self) -> Workflow:
        """A whole `workflow` call. The workflow is running when it returns."""
        return Workflow(self, self.call("workflow", script="await agent('Review the change.')"))

    def stop_work(self, task: Task) -> None:
        """A whole `work_stop` call, which stops a background command, a monitor or a workflow."""
        call = self.announce("work_stop", work_id=work_id(task)).begin()
        task.close("cancelled", reason=STOPPED)
        call.finish()

    def create_goal(self, objective: str) -> writer.Call:
        return self.call("create_goal", objective=objective)

    def update_goal(self, status: str) -> writer.Call:
        return self.call("update_goal", status=status)

    def spawn_workflow_agent(self, workflow: Workflow) -> "WorkerWriter":
        """A workflow's child, which no call dispatches. Its run is open when it returns."""
        worker = self.new_worker()
        worker.control("spawn_accepted", role="workflow-agent", parent_run_id=workflow.run_id, task_id=self.new_id())
        worker.control("child_session_bound", child_session_id=worker.session_id)
        worker.start_run("Do a step of the workflow.")
        return worker


class WorkerWriter(RarerRecords, writer.WorkerWriter):
    pass


class SessionWriter(RarerRecords, writer.SessionWriter):
    """Also writes a person's slash commands."""

    def invoke(self, command: str) -> None:
        """Records a slash command that the person typed."""
        self.fact("command.invoked", "command_invoked", session_id=self.session_id, command=command)

    def stop_by_hand(self, task: Task) -> None:
        """The person stops background work through `/tasks`. In Muse a wake-up follows."""
        self.invoke("/tasks")
        task.close("cancelled", reason=STOPPED)

    def quit(self) -> None:
        """The person types `/exit`."""
        self.invoke("/exit")
        self.shut_down()
