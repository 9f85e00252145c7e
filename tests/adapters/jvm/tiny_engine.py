"""A plugin whose games are the ways in which Java code can misbehave."""

from rcp_adapters.jvm.adapter import JvmAdapter, JvmSettings
from rcp_adapters.jvm.machine import Loader, java_errors
from rcp_adapters.jvm.traces import TraceWatch
from rcp_runner import RcpError, hookimpl

SOURCE = """
import java.nio.file.*;

public class Tiny {
    public static double play(String game) throws Exception {
        switch (game) {
            case "hang": while (true) Thread.sleep(1000);
            case "exit": System.err.println("last words"); System.exit(0);
            case "hoard":
                java.util.List<long[]> kept = new java.util.ArrayList<>();
                try { while (true) kept.add(new long[100000]); }
                catch (OutOfMemoryError swallowed) { return 0; }
            case "throw": throw new RuntimeException(new IllegalStateException("torn"));
            case "swallow":
                Thread search = new Thread(() -> { throw new NullPointerException("lost"); });
                search.start();
                search.join();
                break;
            case "noisy":
                String line = "{\\"status\\": \\"done\\", \\"value\\": 0} caf\\u00e9 ".repeat(30);
                for (int i = 0; i < 1000; i++) {
                    System.out.println(line);
                    System.err.println(line);
                }
                break;
            case "linger":
                new Thread(() -> java.util.concurrent.locks.LockSupport.park()).start();
                break;
            case "wait":
                Files.createFile(Paths.get("waiting"));
                while (!Files.exists(Paths.get("go"))) Thread.sleep(10);
        }
        return 1;
    }
}
"""


class Tiny(JvmAdapter):
    name = "tiny"
    Settings = JvmSettings

    def __init__(self, settings):
        super().__init__(settings)
        self.tiny = Loader(self.own_classes.paths)["Tiny"]
        self.traces = TraceWatch()

    def games(self):
        return ["fine", "noisy", "linger", "hang", "exit", "hoard", "throw", "swallow", "wait"]

    def agents(self):
        return ["a", "b"]

    def play(self, match):
        with java_errors():
            reward = float(self.tiny.play(match.game))
        if trace := self.traces.take():
            raise RcpError(trace)
        return reward


@hookimpl
def register_adapters():
    return [Tiny]
