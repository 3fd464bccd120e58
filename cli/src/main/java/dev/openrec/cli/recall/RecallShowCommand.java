package dev.openrec.cli.recall;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.openrec.cli.OpenrecCommand;
import dev.openrec.cli.options.SettingsOptions;
import dev.openrec.cli.output.ConsolePrinter;
import dev.openrec.cli.settings.RedisSettings;
import dev.openrec.cli.settings.Setting;
import dev.openrec.cli.settings.Settings;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import dev.openrec.history.files.StoredJson;
import dev.openrec.recall.model.UserRecommendations;
import dev.openrec.recall.store.RedisRecommendationReader;
import dev.openrec.serving.redis.connection.RedisAddress;
import java.io.IOException;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(name = "show", description = "Print a user's list, with the recent item that led to each entry.")
final class RecallShowCommand implements Callable<Integer> {
    @ParentCommand
    RecallCommand recall;

    @Parameters(
            index = "0",
            paramLabel = "USER",
            description = "The user's id. Put -- before one that begins with a dash.")
    String user = "";

    @Option(names = "--scene", paramLabel = "NAME", description = "Only this scene's list. Default: all")
    @Nullable
    String scene;

    @Option(names = "--redis", paramLabel = "URL", description = "The Redis that the stream writes to.")
    @Nullable
    String redis;

    @Option(names = "--json", description = "Print it as it is stored, as one JSON object.")
    boolean json;

    @Mixin
    SettingsOptions common;

    @Override
    public Integer call() throws IOException {
        ConsolePrinter console = recall.openrec.console;
        Settings settings = common.settings(recall.openrec).withFlag(Setting.REDIS_URL, redis);
        RedisAddress server = RedisSettings.address(settings)
                .orElseThrow(() -> new UsageException(
                        "recall show reads what the stream has published. Name its Redis with --redis."));
        console.note("Reading " + server);
        UserRecommendations all = new RedisRecommendationReader(server)
                .find(user)
                .orElseThrow(
                        () -> new OpenrecException(
                                "There is no list for user " + Strings.quote(user) + " in " + server
                                        + ". A stream with recall.enabled=true keeps one while the time of the user's latest action is within recall.expiry."));
        if (scene != null && !all.scenes().contains(scene)) {
            throw new OpenrecException("User " + Strings.quote(user) + " has no recent action in the scene "
                    + Strings.quote(scene) + ", only in "
                    + all.scenes().stream().map(Strings::quote).collect(Collectors.joining(", ")) + ".");
        }
        UserRecommendations shown = scene == null ? all : all.forScene(scene);
        if (json) {
            console.printJson(new String(StoredJson.write(shown), UTF_8));
        } else {
            console.print(new RecommendationsOutput(shown).lines());
        }
        return OpenrecCommand.DONE;
    }
}
