import java.util.Scanner;
import java.util.regex.Pattern;

public class Bot {
    static volatile byte[] garbage;

    public static void main(String[] arguments) {
        var last = Pattern.compile("\"legal_moves\":[^\\]]*(\"[^\"]*\")\\]");
        for (var input = new Scanner(System.in); input.hasNextLine();) {
            var found = last.matcher(input.nextLine());
            for (int count = 0; count < 3000; count++) garbage = new byte[10000];
            System.out.println(found.find() ? "{\"move\":" + found.group(1) + "}" : "{}");
        }
    }
}
