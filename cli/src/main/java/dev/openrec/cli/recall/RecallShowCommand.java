package dev.openrec.cli.recall;

import static dev.openrec.cli.output.HumanReadableFormats.commaList;

import dev.openrec.cli.command.BaseCommand;
import dev.openrec.cli.options.SharedOptionMixins;
import dev.openrec.client.connection.RedisAddress;
import dev.openrec.core.OpenrecException;
import dev.openrec.core.UsageException;
import dev.openrec.core.message.Strings;
import dev.openrec.recall.model.UserRecommendations;
import dev.openrec.recall.store.RedisRecommendationReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "show", description = "Print a user's list, with the recent item that led to each entry.")
final class RecallShowCommand extends BaseCommand {
    @Parameters(
            index = "0",
            paramLabel = "USER",
            description = "The user's id. Put -- before an id that begins with a dash.")
    String user = "";

    @Option(names = "--scene", paramLabel = "NAME", description = "Only this scene's list. Default: all")
    @Nullable
    String scene;

    @Mixin
    SharedOptionMixins.Redis redis;

    @Override
    protected void run() throws IOException {
        RedisAddress server = redis.resolve(settings())
                .orElseThrow(() -> new UsageException(
                        "recall show reads what the stream has published. Name its Redis with --redis."));
        note("Reading " + server);
        UserRecommendations lists =
                new RedisRecommendationReader(server).find(user).orElse(null);
        if (lists == null) {
            throw new OpenrecException(
                    "There is no list for user " + Strings.quote(user) + " in " + server
                            + ". A stream with recall.enabled=true keeps a user's list until recall.expiry has passed since the user's latest action.");
        }
        if (scene != null && !lists.scenes().contains(scene)) {
            throw new OpenrecException("User " + Strings.quote(user) + " has no recent action in the scene "
                    + Strings.quote(scene) + ", only in " + commaList(lists.scenes(), Strings::quote) + ".");
        }
        print(new RecommendationsPrinter(scene == null ? lists : lists.forScene(scene)));
    }
}
