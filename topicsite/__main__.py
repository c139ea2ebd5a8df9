from topicsite.cli import main

main()
