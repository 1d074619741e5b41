import { OwnFile } from "./own-file.js";
import { Playground } from "./playground.js";

new Playground();
new OwnFile();
